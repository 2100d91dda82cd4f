"""Failures that are meant to be read by a person."""


class SpinaError(Exception):
    """Its text is one line that names the cause and the mend."""


class BadInput(SpinaError):
    """What the user or a script asked for makes no sense."""


class NotFound(SpinaError):
    """There is no such thing, or the asker may not know of it."""


class Refused(SpinaError):
    """The other node understood the request and said no."""


class Revoked(Refused):
    """This node is no longer a member."""


class Unreachable(SpinaError):
    """The other node is gone, or did not answer in time."""


class Violation(SpinaError):
    """The other node broke the protocol, which ends that connection."""
