"""Finds a model's files, in a folder or on the Hugging Face Hub."""

from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from protocol.errors import BadInput, SpinaError

DEFAULT_MODEL = "all-MiniLM-L6-v2"

_REPOSITORIES = {DEFAULT_MODEL: "Xenova/all-MiniLM-L6-v2"}
# The quantised network is a quarter of the size and half as fast again, and its embeddings are within 1%.
_NETWORKS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"


class ModelFiles(NamedTuple):
    network: Path
    tokenizer: Path


def require_extra() -> None:
    if not all(map(find_spec, ("huggingface_hub", "onnxruntime", "tokenizers"))):
        raise SpinaError("ranking by meaning needs the extra `meaning`; in a clone, run pipx install -f '.[all]'")


def find_model(model: str) -> ModelFiles:
    """A model that has been downloaded once is found again without asking the hub."""
    require_extra()
    folder = Path(model).expanduser()
    if folder.is_dir():
        if files := _files(lambda name: (folder / name).resolve(strict=True)):
            return files
        raise BadInput(f"{folder} is not a model; it needs {_TOKENIZER} and model.onnx or onnx/model.onnx")

    from huggingface_hub import hf_hub_download

    repository = _REPOSITORIES.get(model, model)
    if files := _files(lambda name: hf_hub_download(repository, name, local_files_only=True)) or _files(
        lambda name: hf_hub_download(repository, name)
    ):
        return files
    raise SpinaError(
        f"cannot fetch the model {model}; check the connection, and give a folder or a hub name with "
        f"{_TOKENIZER} and an ONNX file"
    )


def _files(fetch: Callable[[str], str | Path]) -> ModelFiles | None:
    with suppress(OSError, ValueError):
        tokenizer = Path(fetch(_TOKENIZER))
        for name in _NETWORKS:
            with suppress(OSError):
                return ModelFiles(Path(fetch(name)), tokenizer)
    return None
