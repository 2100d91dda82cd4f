"""Gets the text out of files. A format's library is imported only when a file of that format is read."""

from peer.extraction.reading import extract, original
from peer.extraction.result import Extraction, Skip

__all__ = ["Extraction", "Skip", "extract", "original"]
