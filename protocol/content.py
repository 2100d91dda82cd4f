"""What a document says, wherever it came from."""

from protocol.message import Message


class Page(Message):
    """`label` is what a reader calls it, such as "87", "slide 3" or a sheet's name; empty if there are no pages."""

    text: str
    label: str = ""


class Content(Message):
    """One document: a whole file, or the record, message or archive member that `key` names within its file."""

    pages: list[Page]
    type: str
    key: str = ""
    title: str = ""
    author: str = ""
    date: int | None = None
    url: str = ""
