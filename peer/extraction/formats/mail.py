"""Mail messages with their attachments, and mailboxes."""

import hashlib
import mimetypes
import re
from collections.abc import Iterator
from email import message_from_bytes
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from functools import partial
from io import BytesIO

from peer.extraction import limits
from peer.extraction.cleaning import one_line, paragraphs
from peer.extraction.dates import date_of
from peer.extraction.decoding import decode
from peer.extraction.formats import html
from peer.extraction.reading import attach
from peer.extraction.result import Found, Skip
from peer.extraction.source import Member, Source
from protocol.content import Content, Page

_SEPARATOR = re.compile(rb"From (?:\S.* \d\d?:\d\d.* \d{4}|-?\s*$)")
_QUOTED_FROM = re.compile(rb">+From ")
_END_OF_HEADERS = re.compile(rb"\n\r?\n")
_IDENTITY = re.compile(rb"^(?:message-id|date|from|subject):\s*(.*\S)", re.MULTILINE | re.IGNORECASE)
_DELETED = re.compile(rb"^X-Mozilla-Status: \w{3}[89a-fA-F]", re.MULTILINE)
_ENCODED_WORDS = re.compile(r"=\?[^?\s]+\?[bBqQ]\?[^?]*\?=(?:\s*=\?[^?\s]+\?[bBqQ]\?[^?]*\?=)*")
_WORDLESS = re.compile(r"(image/(?!tiff)|audio/|video/|font/|text/css|.*signature$)")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")


def read(source: Source) -> Found:
    source.require_text()
    data = source.read()
    # A mail is ASCII at its start, unless an editor saved it with a byte-order mark.
    message = message_from_bytes((data if data[:2].isascii() else source.text().encode()).lstrip())
    attachments: list[Message] = []
    body = _body(message, attachments)
    names = [_name(part) for part in attachments]
    lines = {field: _header(message, field) for field in ("From", "To", "Cc", "Bcc")}
    lines["Attachments"] = ", ".join(name for name, part in zip(names, attachments, strict=True) if part.get_filename())
    heading = "\n".join(f"{field}: {value}" for field, value in lines.items() if value)
    content = Content(
        [Page(paragraphs(f"{heading}\n\n{body}"))],
        source.kind,
        title=_header(message, "Subject"),
        author=lines["From"].replace('"', ""),
        date=date_of(_header(message, "Date")),
    )
    for name, part in zip(names, attachments, strict=True):
        if part.get_content_type() in _ENCRYPTED and part.get_param("smime-type") != "signed-data":
            yield Skip("password", detail="its text is encrypted", advice="Save a decrypted copy to have it indexed.")
        elif not _WORDLESS.match(part.get_content_type()):
            yield from attach(content, source, name, _payload(part), part.get_content_charset())
    yield content


def messages(source: Source) -> Iterator[Member]:
    """A message's key comes from the message alone, so it survives the loss of others and a change of its flags."""
    source.require_text()
    for data in _split(source):
        headers = data[: end.start()] if (end := _END_OF_HEADERS.search(data)) else data
        if data.strip() and not _DELETED.search(headers):
            body = b"" if b"message-id:" in headers.lower() else b"".join(data[len(headers) :].split())
            key = hashlib.blake2b(b"\n".join((*_IDENTITY.findall(headers), body)), digest_size=8).hexdigest() + ".eml"
            yield Member(key, partial(source.inner, key, BytesIO(data), len(data)))


def _split(source: Source) -> Iterator[bytes]:
    message = BytesIO()
    for line in iter(partial(source.stream.readline, limits.MB), b""):
        if line.startswith(b"From ") and _SEPARATOR.match(line[:1000]):
            yield message.getvalue()
            message = BytesIO()
        elif message.tell() <= limits.DOCUMENT:  # Past this, reading it is refused anyway.
            message.write(line[1:] if line.startswith(b">") and _QUOTED_FROM.match(line) else line)
    yield message.getvalue()


def _body(part: Message, attachments: list[Message]) -> str:
    """The text that a mail program would show. Every other part is added to `attachments`."""
    kind = part.get_content_type()
    if kind.startswith("multipart/") and part.is_multipart() and kind not in _ENCRYPTED:
        texts = [_body(child, attachments) for child in _children(part)]
        return max(texts, key=_words, default="") if kind == "multipart/alternative" else "\n\n".join(texts).strip()
    is_text = kind in ("text/plain", "text/html") or not (
        part.is_multipart() or part.get_content_maintype() != "multipart"
    )
    if not is_text or part.get_filename():
        attachments.append(part)
        return ""
    text = decode(_payload(part), part.get_content_charset())
    return html.parse(text).pages[0].text if kind == "text/html" else text


def _words(text: str) -> int:
    return len(text.split())


def _children(part: Message) -> list[Message]:
    return [child for child in part.get_payload() if isinstance(child, Message)]


def _payload(part: Message) -> bytes:
    if part.is_multipart():
        return b"\n".join(child.as_bytes() for child in _children(part))
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _name(part: Message) -> str:
    name = _unfolded(part.get_filename() or "attachment")
    if part.get_content_type() == "message/rfc822":
        return name.removesuffix(".eml") + ".eml"
    return name if "." in name else name + (mimetypes.guess_extension(part.get_content_type()) or "")


def _header(message: Message, field: str) -> str:
    return ", ".join(_unfolded(str(value)) for name, value in message.raw_items() if name.lower() == field.lower())


def _unfolded(value: str) -> str:
    """Reads both encoded words and the raw bytes that many programs send instead."""
    return one_line(_ENCODED_WORDS.sub(_decoded_words, decode(value.encode(errors="surrogateescape"))))


def _decoded_words(found: re.Match[str]) -> str:
    try:
        pieces = decode_header(found[0])
    except HeaderParseError:
        return found[0]
    return "".join(decode(piece, charset) if isinstance(piece, bytes) else piece for piece, charset in pieces)
