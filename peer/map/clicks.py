"""A click: the map's point."""

import msgspec

TITLE_LENGTH = 120


class Click(msgspec.Struct, frozen=True, gc=False):
    """Someone opened a result. `text` is its title and snippet. `session` is the log's own, and only checks read it."""

    user: str
    time: float
    query: str
    doc: str
    text: str = ""
    session: str = ""

    @property
    def title(self) -> str:
        text = self.text.strip().partition("\n")[0] or self.doc
        return text if len(text) <= TITLE_LENGTH else text[: TITLE_LENGTH - 1] + "…"
