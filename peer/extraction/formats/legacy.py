"""The binary formats of Word, PowerPoint and Outlook, through the `legacy` extra."""

import asyncio
from importlib.util import find_spec

from peer.extraction.cleaning import one_line, real_author, real_title
from peer.extraction.dates import date_of
from peer.extraction.result import Found, Skip, Unreadable
from peer.extraction.source import Source
from protocol.content import Content, Page


def read(source: Source) -> Found:
    if not find_spec("xberg"):
        raise Unreadable(
            "unsupported",
            f".{source.kind} files need the legacy extra",
            "Install the legacy extra: in a clone, run pipx install -f '.[all]'.",
        )
    import xberg

    extension = {"dot": "doc", "pps": "ppt"}.get(source.kind, source.kind)
    given = xberg.ExtractInput(kind="bytes", bytes=source.read(), filename=f"document.{extension}")
    # Its cache would leave a copy of private text on disk.
    settings = xberg.ExtractionConfig(use_cache=False, disable_ocr=True)
    try:
        document = asyncio.run(xberg.extract(given, settings)).results[0]
    except Exception as error:
        reason = "password" if any(word in str(error).lower() for word in ("password", "encrypt")) else "damaged"
        raise Unreadable(reason, one_line(str(error)[:200])) from error
    for warning in document.processing_warnings:
        yield Skip("damaged", detail=f"part of it may be missing: {warning.message}")
    about = document.metadata
    yield Content(
        [Page(document.content)],
        source.kind,
        title=(about.subject or "") if source.kind == "msg" else real_title(about.title),
        author=real_author("; ".join(about.authors or ())),
        date=date_of(about.modified_at or about.created_at),
    )
