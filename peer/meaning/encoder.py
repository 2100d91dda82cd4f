"""Turns texts into embeddings, with ONNX Runtime."""

import os
from collections.abc import Sequence
from hashlib import blake2b, file_digest

import numpy as np

from geometry.arrays import Floats
from geometry.subspaces import unit
from peer.meaning.models import find_model
from protocol.errors import BadInput

MAX_TOKENS = 256


class Encoder:
    """`name` is a hash of the model's files: it is the same wherever they came from, and gives away no path."""

    def __init__(self, model: str) -> None:
        files = find_model(model)
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read once, on import. The default is to report usage.
        import onnxruntime
        import tokenizers

        onnxruntime.disable_telemetry_events()
        tokenizers.set_max_threads(1)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = False
        options.log_severity_level = 4
        try:
            tokenizer = tokenizers.Tokenizer.from_file(str(files.tokenizer))
            tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(max_length=MAX_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(str(files.network), options, ["CPUExecutionProvider"])
            self._inputs = [each.name for each in self._session.get_inputs()]
            self.embed(["test"])
        except Exception as error:  # ONNX Runtime's errors have no narrower common base.
            cause = " ".join(str(error).split())[:200]
            raise BadInput(f"cannot run the model {model}: {cause}; choose a sentence-embedding model") from error
        fingerprint = blake2b(digest_size=8)
        for path in files:
            with path.open("rb") as file:
                file_digest(file, lambda: fingerprint)
        self.name = fingerprint.hexdigest()

    def embed(self, texts: Sequence[str]) -> bytes:
        """The mean direction of the parts of one document, in signed bytes."""
        mean = np.mean([self._direction(text) for text in texts], axis=0)
        return bytes(np.round(mean * (127 / max(np.abs(mean).max(), 1e-9))).astype(np.int8))

    def _direction(self, text: str) -> Floats:
        """One text a run: padding would cost time, and a quantised network's output depends on its whole batch."""
        ids = np.array([self._tokenizer.encode(text.encode(errors="replace").decode()).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {name: inputs[name] for name in self._inputs})[0]
        return unit(tokens.reshape(-1, tokens.shape[-1]).mean(axis=0))
