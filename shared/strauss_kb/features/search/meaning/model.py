"""Text to a vector, with a model that is already on this machine."""

import os
import threading
from contextlib import suppress
from functools import lru_cache

from strauss_kb.core.disk.stamps import file_stamp
from strauss_kb.core.format.text import headline
from strauss_kb.features.search.meaning.setting import Setting, Unusable

# onnxruntime reads this as it is imported, and without it reports to its makers.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

MAX_TOKENS = 512
_LOG_ONLY_FATAL = 4

Vectors = NDArray[np.float32]
_loading = threading.Lock()


class Model:
    """Shared by threads."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        options = onnxruntime.SessionOptions()
        # One core for each caller, so that a build leaves the others to hooks and verbs.
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = False  # it would keep what the longest passage took
        options.log_severity_level = _LOG_ONLY_FATAL
        onnxruntime.disable_telemetry_events()  # for a program that had imported it before us
        try:
            tokenizer = Tokenizer.from_file(setting.tokenizer.path)
            tokenizer.padding, tokenizer.truncation = None, Truncation(MAX_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(
                setting.weights.path, options, providers=["CPUExecutionProvider"]
            )
            self._inputs = [each.name for each in self._session.get_inputs()]
            (self.dimensions,) = self.embed("A trial.").shape
        except Exception as error:  # neither library has a base class for its errors
            raise Unusable(
                f"{setting.model} does not run as a text embedding model ({headline(str(error))}); "
                "choose another with `strauss-kb setup search --model`"
            ) from None

    def embed(self, text: str) -> Vectors:
        """Of length 1. Never in batches, where quantising makes a vector depend on the others."""
        tokens = self._tokenizer.encode(text.encode(errors="replace").decode())
        given = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        inputs = {name: np.array([given[name]], np.int64) for name in self._inputs}
        vector: Vectors = self._session.run(None, inputs)[0][0].mean(axis=0, dtype=np.float32)
        return vector / np.float32(np.linalg.norm(vector) or 1)


def loaded(setting: Setting) -> Model:
    """Kept while its files are untouched, so a daemon sees damage as soon as a new process does."""
    stamps = None
    with suppress(OSError):
        stamps = tuple(file_stamp(os.stat(file.path)) for file in setting.files)
    with _loading:
        return _verified(setting, stamps)


@lru_cache(maxsize=1)
def _verified(setting: Setting, stamps: object) -> Model:
    setting.verify()
    return Model(setting)
