"""The term vector of a text that is not in the index."""

import numpy as np

from peer.text.lexicon import Lexicon
from peer.text.streams import Streamer


def vector_of(text: str, language: str = "en") -> bytes:
    return Streamer([text], [language], Lexicon()).vectors_between(np.array([0]), np.array([1]))[0]
