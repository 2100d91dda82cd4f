"""The term vector of a text that is not in the index."""

import numpy as np

from peer.text.streams import Streamer


def vector_of(text: str, language: str = "en") -> bytes:
    streamer = Streamer()
    streamer.add(text, language)
    streamer.analyse()
    return streamer.vectors_between(np.array([0]), np.array([streamer.mark]))[0]
