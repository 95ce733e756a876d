"""Getting a model's files. This is the only code of search that uses the network."""

import os
from collections.abc import Callable, Container
from io import StringIO
from pathlib import Path
from typing import Any

from strauss_kb.core.format.text import headline
from strauss_kb.errors import KbError
from strauss_kb.features.search.meaning.setting import ModelFile, Setting

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
# The revision that the thresholds were tuned on.
_REVISIONS = {DEFAULT_MODEL: "751bff37182d3f1213fa05d7196b954e230abad9"}
_TOKENIZER = "tokenizer.json"
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")


def from_folder(folder: Path) -> Setting:
    there = [name for name in (_TOKENIZER, *_WEIGHTS) if os.path.isfile(folder / name)]
    return Setting(str(folder), *(ModelFile.at(folder / name) for name in _needed(folder, there)))


def from_hub(model: str, folder: Path, progress: Callable[[str], None]) -> Setting:
    """Whatever was in the folder is downloaded again."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # both are read as the client is imported
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    from huggingface_hub import HfApi

    hub = HfApi()
    try:
        found = hub.model_info(model, revision=_REVISIONS.get(model))
        names = _needed(model, [file.rfilename for file in found.siblings or ()])
        for name in names:
            hub.hf_hub_download(
                model,
                name,
                revision=found.sha,
                local_dir=folder,
                force_download=True,
                tqdm_class=_bar(name, progress),
            )
    except KbError:
        raise
    except Exception as error:  # those of the client, of its HTTP library and of the disk
        raise KbError(
            "io",
            f"could not download {model} ({headline(str(error))}); check the name and the "
            "network, or give --model a folder that holds the model",
        ) from None
    return Setting(model, *(ModelFile.at(folder / name) for name in names))


def _needed(model: object, there: Container[str]) -> tuple[str, str]:
    weights = next((name for name in _WEIGHTS if name in there), None)
    if not weights or _TOKENIZER not in there:
        raise KbError(
            "invalid-input",
            f"{model} needs {_TOKENIZER} and one of {', '.join(_WEIGHTS)}; "
            f"choose a model that was exported to ONNX, such as {DEFAULT_MODEL}",
        )
    return weights, _TOKENIZER


def _bar(name: str, progress: Callable[[str], None]) -> Any:
    """A progress bar for the client, which tells the request and prints nothing itself."""
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, **options: object) -> None:
            super().__init__(**options | {"file": StringIO(), "disable": False})

        def display(self, *_: object, **__: object) -> None:
            whole = f" of {self.total / 1e6:.0f}" if self.total else ""
            progress(f"downloading {name}: {self.n / 1e6:.0f}{whole} MB")

    return Bar
