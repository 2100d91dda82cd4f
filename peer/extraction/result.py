"""What came out of a file, and what did not."""

from collections.abc import Iterator

from msgspec import Struct

from protocol.content import Content

ADVICE = {
    "password": "Save a copy without the password to have its text indexed.",
    "no text": "Nothing to do, unless it should hold text: then save it again from the program that made it.",
    "too large": "Split it into smaller files, or leave it out with .spinaignore.",
    "damaged": "Open it in the program that made it and save it again, or restore it from a backup.",
    "no permission": "Let your account read it, or leave it out with .spinaignore.",
    "unavailable": "Check that it is still there and that its drive is connected.",
    "unsupported": "It is found by its name. Save it as PDF or text to have its contents indexed.",
    "timed out": "Split it or save it again in another format, or leave it out with .spinaignore.",
}


class Skip(Struct):
    """Text that was not indexed. `key` names the member, attachment or line; it is empty for the file itself."""

    reason: str
    key: str = ""
    detail: str = ""
    advice: str = ""

    def __post_init__(self) -> None:
        self.advice = self.advice or ADVICE.get(self.reason, "")


class Extraction(Struct):
    contents: list[Content] = []
    skipped: list[Skip] = []


Found = Iterator[Content | Skip]


class Unreadable(Exception):
    """A reader gives up on its source, and says why."""

    def __init__(self, reason: str, detail: str = "", advice: str = "") -> None:
        super().__init__(reason, detail, advice)
        self.skip = Skip(reason, "", detail, advice)
