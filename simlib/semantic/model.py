"""Finds a sentence model, by name or in a folder, and embeds with it. Only JSON and safetensors are read."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal, cast

import msgspec
import numpy as np

from simlib.errors import SimlibError
from simlib.jit import CORES, Array
from simlib.progress import Progress, no_progress
from simlib.semantic.sentences import quantize

DEFAULT = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FILES = "config.json", "1_Pooling/config.json", "tokenizer.json", "model.safetensors"
CONFIG, POOLING, TOKENIZER, WEIGHTS = FILES
MAX_PIECES = 128  # of a sentence; the default model was trained on no more
UNRELATED = "The central bank left its interest rates unchanged in March.", "Her old dog sleeps under the apple tree."
MAX_UNRELATED_COSINE = 0.4  # The thresholds take such a pair's cosine to be near zero.
MAX_UNKNOWN = 0.25  # of a sentence's pieces. Sentences in a script that the model can't read all look alike to it.
RARE_LETTER = "\U00010b00"  # Avestan, which shows what a model has for an unknown piece
SAMPLES, SAMPLE_BYTES = 1024, 1024  # of each file, for the digest: reading it all would add a second to every check


class _Config(msgspec.Struct):
    model_type: Literal["bert", "xlm-roberta"]
    hidden_act: Literal["gelu"]
    hidden_size: int
    num_hidden_layers: int
    num_attention_heads: int
    layer_norm_eps: float
    pad_token_id: int = 0
    position_embedding_type: Literal["absolute"] = "absolute"


class _Pooling(msgspec.Struct):
    pooling_mode_mean_tokens: Literal[True]


class Model:
    """A sentence model, whose weights are loaded when the first sentence is embedded."""

    def __init__(self, name: str, folder: Path, digest: str) -> None:
        self.name, self.folder, self.digest = name, folder, digest
        with self._reading():
            self.config = msgspec.json.decode((folder / CONFIG).read_bytes(), type=_Config)
            msgspec.json.decode((folder / POOLING).read_bytes(), type=_Pooling)

    def embed(self, sentences: Sequence[str], progress: Progress = no_progress) -> Array:
        """Return a vector for each sentence.

        They are embedded one at a time: 8-bit scales are chosen for a whole batch, so a vector would depend on its
        batch.
        """
        vectors = np.zeros((len(sentences), self.config.hidden_size), np.int8)
        if distinct := list(dict.fromkeys(sentences)):
            encoder, pool, found = self._encoder, ThreadPoolExecutor(CORES), {}
            try:
                for sentence, vector in zip(distinct, pool.map(encoder.vector, distinct), strict=True):
                    found[sentence] = vector
                    progress("Embedding sentences", len(found), len(distinct))
            finally:
                pool.shutdown(cancel_futures=True)
            vectors[:] = [found[sentence] for sentence in sentences]
        return vectors

    @cached_property
    def _encoder(self) -> "_Encoder":
        with self._reading():
            encoder = _Encoder(self.folder, self.config)
            one, other = (encoder.vector(sentence).astype(float) for sentence in UNRELATED)
        if (cosine := one @ other / max(np.linalg.norm(one) * np.linalg.norm(other), 1)) > MAX_UNRELATED_COSINE:
            cause = f"it gives unrelated sentences a cosine of {cosine:.2f}, and would accuse originals"
            raise SimlibError(f"can't use the model {self.name}: {cause}; choose one that was trained on paraphrases")
        return encoder

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # The libraries' own errors have no other common base.
            wanted = "it must be a whole BERT or XLM-RoBERTa sentence model with mean pooling"
            raise SimlibError(f"can't use the model {self.name}: {error}; {wanted}") from error


class _Encoder:
    def __init__(self, folder: Path, config: _Config) -> None:
        from safetensors import safe_open
        from tokenizers import Tokenizer, Truncation

        from simlib.semantic.network import create_session

        tokenizer = Tokenizer.from_file(folder / TOKENIZER)
        tokenizer.padding, tokenizer.truncation = None, Truncation(MAX_PIECES)
        self.tokenizer = tokenizer.compile()
        self.unknown = self.tokenizer.encode(RARE_LETTER, add_special_tokens=False).ids[-1]
        self.file = cast(Any, safe_open)(folder / WEIGHTS, "np")
        self.words = self.file.get_slice("embeddings.word_embeddings.weight")  # Most of the file, and mostly unread.
        first = config.pad_token_id + 1 if config.model_type == "xlm-roberta" else 0
        self.places = self.weights("embeddings.position_embeddings.weight")[first : first + MAX_PIECES]
        self.places += self.weights("embeddings.token_type_embeddings.weight")[0]
        layers, heads = config.num_hidden_layers, config.num_attention_heads
        self.session = create_session(self.weights, layers, heads, config.layer_norm_eps)

    def weights(self, name: str) -> Array:
        return np.array(self.file.get_tensor(name), np.float32)

    def vector(self, sentence: str) -> Array:
        pieces = self.tokenizer.encode(sentence).ids
        if pieces.count(self.unknown) > MAX_UNKNOWN * len(pieces):
            return np.zeros(self.places.shape[1], np.int8)
        words = np.concatenate([self.words[piece : piece + 1] for piece in pieces]) + self.places[: len(pieces)]
        return quantize(self.session.run(None, {"words": words[None]})[0][0].mean(axis=0))


def load_model(given: str | os.PathLike[str], *, download: bool, chosen_by: str = "--model") -> Model:
    """Return the model with this name or folder. One that is on this machine needs no network.

    `chosen_by` is how the user would name another.
    """
    _require_extra()
    name, path = os.fspath(given), Path(given).expanduser()
    if name and path.is_dir():
        name, folder = str(path.resolve()), path
    elif not isinstance(given, str) or path.is_absolute() or name.startswith(".") or name.count("/") > 1:
        raise SimlibError(f"there is no model folder {name}; put the model there, or name another with {chosen_by}")
    else:
        folder = _from_hub(name, download)
    if lacking := [file for file in FILES if not (folder / file).is_file()]:
        advice = "get them with `hf download NAME --local-dir FOLDER`"
        raise SimlibError(f"the model {name} lacks {', '.join(lacking)}; {advice}")
    return _cached_model(name, folder, _digest(folder))


_cached_model = lru_cache(1)(Model)


def _require_extra() -> None:
    from importlib.util import find_spec

    for package in ("huggingface_hub", "onnx", "onnxruntime", "safetensors", "tokenizers", "usearch"):
        if not find_spec(package):
            raise SimlibError(f"embeddings need {package}; install the extra with `pip install 'simlib[semantic]'`")


def _from_hub(name: str, download: bool) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        paths = [try_to_load_from_cache(name, file) for file in FILES]
        if download and not all(isinstance(path, str) for path in paths):
            paths = [hf_hub_download(name, file) for file in FILES]
    except Exception as error:  # also its HTTP client's
        cause = str(error).strip().partition("\n")[0]
        advice = "check the name and the network, or copy the model here and name its folder"
        raise SimlibError(f"can't get the model {name!r} from Hugging Face ({cause}); {advice}") from error
    if not all(isinstance(path, str) for path in paths):
        raise SimlibError(f"the model {name} is not on this machine; `simlib semantic enable` downloads it")
    return Path(str(paths[0])).parent


def _digest(folder: Path) -> str:
    """Return a digest of samples of the model's files. Training changes weights all over the file."""
    digest = hashlib.sha256()
    for name in FILES:
        size = (folder / name).stat().st_size
        with (folder / name).open("rb", buffering=0) as file:
            for at in range(0, size, max(size // SAMPLES, SAMPLE_BYTES)):
                file.seek(at)
                digest.update(file.read(SAMPLE_BYTES))
    return digest.hexdigest()[:32]
