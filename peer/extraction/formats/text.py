"""Plain text."""

from peer.extraction.decoding import decode
from peer.extraction.result import Found
from peer.extraction.source import Source
from protocol.content import Content, Page


def read(source: Source) -> Found:
    yield Content([Page(decode(source.read()))], source.kind)


read_markdown = read_table = read_json = read_lines = read
