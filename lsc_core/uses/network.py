"""The first layers of a BERT or RoBERTa model, run by CTranslate2 with 8-bit weights."""

import json
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lsc_core._support.cache import cached
from lsc_core._support.errors import LscError, check_whole
from lsc_core._support.saving import Arrays
from lsc_core._support.threads import thread_count
from lsc_core.uses.pretrained import CONFIG, TOKENIZER, WEIGHTS, Pretrained

_KINDS = ("bert", "roberta", "xlm-roberta", "camembert")
_LETTERS = 16  # more than a piece has, on average
_BATCH = 512  # pieces
_BLOCK = 4096  # rows of weights that are rounded at a time, which bounds the memory
# With only AVX2, two products of a weight and an input of up to 255 are added in 16 bits, and must fit.
_LARGEST_WEIGHT = 64


class Passage(NamedTuple):
    """Word pieces, and the start and end among them of each word that needs a vector."""

    pieces: list[int]
    spans: list[tuple[int, int]]


class Network:
    """A model cut off after `layers`. It is converted and loaded when first needed."""

    def __init__(self, model: Pretrained, layers: int, device: str = "cpu", threads: int | None = None):
        self.model, self.layers, self.device, self.threads = model, layers, device, thread_count(threads)
        self.config = read_config(model)
        check_whole("layers", layers, most=self.config["num_hidden_layers"])
        if device not in ("cpu", "cuda"):
            raise LscError(f"The device must be cpu or cuda, not {device!r}.")
        if device == "cuda":
            import ctranslate2

            if not ctranslate2.get_cuda_device_count():
                raise LscError("No GPU with CUDA was found, so the device must be cpu.")
        self._tokenizer, self.unknown, self._ends = _tokenizer(model)

    def pieces(self, text: str) -> list[int]:
        """The numbers of a text's word pieces."""
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def passage(self, text: str, spans: Sequence[Sequence[int]]) -> Passage:
        """A text, with the start and end of some words given in characters."""
        pieces = self.pieces(text)
        found = [[len(self.pieces(text[:place].rstrip())) for place in span] for span in spans]
        ends = [min(max(end, start + 1), len(pieces)) for start, end in found]
        return Passage(pieces, [(min(a, max(b - 1, 0)), b) for (a, _), b in zip(found, ends, strict=True)])

    def window(self, left: str, word: str, right: str, reach: int) -> Passage:
        """One use, with up to `reach` pieces on each side. Any spaces between the three are part of them."""
        left, word, right = left[-_LETTERS * reach :], word[: _LETTERS * 4], right[: _LETTERS * reach]
        pieces, [(start, end)] = self.passage(left + word + right, [(len(left), len(left + word))])
        first = max(start - reach, 0)
        return Passage(pieces[first : end + reach], [(start - first, end - first)])

    def vectors(self, passages: Sequence[Passage]) -> np.ndarray:
        """For each span, the mean of its pieces in the last layer."""
        engine, (first, last) = self._engine, self._ends
        # Only passages of one length share a batch. Without padding, a use's bits depend on it alone.
        lengths = np.array([len(passage.pieces) + 2 for passage in passages])
        batches = []
        for length in np.unique(lengths):
            same = np.flatnonzero(lengths == length)
            batches += np.array_split(same, min(len(same), -(-len(same) * length // _BATCH)))
        starts = np.cumsum([0, *(len(passage.spans) for passage in passages)])
        vectors = np.zeros((starts[-1], self.config["hidden_size"]), np.float32)

        def run(batch: np.ndarray) -> None:
            import ctranslate2

            states = engine.forward_batch([[first, *passages[i].pieces, last] for i in batch])
            rows = np.asarray(states.last_hidden_state.to_device(ctranslate2.Device.cpu))
            for i, row in zip(batch, rows, strict=True):
                for place, (start, end) in enumerate(passages[i].spans, starts[i]):
                    vectors[place] = row[1 + start : 1 + end].sum(axis=0) / max(end - start, 1)

        with ThreadPoolExecutor(self.threads) as pool:
            list(pool.map(run, sorted(batches, key=lambda batch: -lengths[batch].sum())))
        return vectors

    @cached_property
    def _engine(self) -> Any:
        import ctranslate2

        def convert() -> Arrays:
            with tempfile.TemporaryDirectory() as folder:
                _spec(self.model, self.config, self.layers).save(folder)
                return {path.name: np.fromfile(path, np.uint8) for path in Path(folder).iterdir()}

        arrays = cached((self.model.sha256, self.config, self.layers, version("ctranslate2")), convert)
        return ctranslate2.Encoder(
            self.model.name,
            self.device,
            files={name: arrays.pop(name).tobytes() for name in list(arrays)},
            inter_threads=self.threads if self.device == "cpu" else 1,
            intra_threads=1,
        )


def read_config(model: Pretrained) -> dict[str, Any]:
    """The model's settings. Refuses a kind of model that we cannot run."""
    try:
        config = json.loads((model.folder / CONFIG).read_bytes())
        kind, activation = config.get("model_type"), config.get("hidden_act")
    except (ValueError, AttributeError) as error:
        raise model.damaged(CONFIG) from error
    plain = activation == "gelu" and config.get("position_embedding_type", "absolute") == "absolute"
    if kind not in _KINDS or not plain:
        raise LscError(
            f"{model.name} is a model of type {kind}, and only the usual forms of {', '.join(_KINDS)} can "
            "be given by name: pass any other as an encoder of your own (see docs/senses.md)."
        )
    if not {"num_hidden_layers", "num_attention_heads", "hidden_size"} <= config.keys():
        raise model.damaged(CONFIG)
    return config


def _tokenizer(model: Pretrained) -> tuple[Any, int | None, tuple[int, int]]:
    """The tokenizer, its piece for what it does not know, and the pieces that begin and end a text."""
    from tokenizers import Tokenizer

    try:
        settings = json.loads((model.folder / TOKENIZER).read_bytes()) | {"padding": None, "truncation": None}
        inner = settings["model"]
        unknown = inner["vocab"][inner["unk_token"]] if inner.get("unk_token") else inner.get("unk_id")
        tokenizer: Any = Tokenizer.from_str(json.dumps(settings))
        # Version 1 has this extra step, and whoever has transformers installed may be held to version 0.
        tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
        first, last = tokenizer.encode("").ids
    except Exception as error:  # the library raises plain Exceptions
        raise model.damaged(TOKENIZER) from error
    return tokenizer, unknown, (first, last)


def _spec(model: Pretrained, config: dict[str, Any], layers: int) -> Any:
    """The weights in CTranslate2's form. Its own converter would need PyTorch."""
    from ctranslate2.specs import common_spec, transformer_spec
    from safetensors import SafetensorError, safe_open

    encoder = transformer_spec.TransformerEncoderSpec(
        layers,
        config["num_attention_heads"],
        pre_norm=False,
        activation=common_spec.Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=common_spec.EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    # RoBERTa's positions begin after that of its padding.
    first_position = 0 if config["model_type"] == "bert" else config.get("pad_token_id", 1) + 1
    try:
        with safe_open(model.folder / WEIGHTS, "numpy") as file:
            _fill(encoder, file, first_position)
    except TypeError as error:
        raise LscError(f"The weights of {model.name} must be in float32 or float16.") from error
    except (SafetensorError, KeyError) as error:
        raise model.damaged(WEIGHTS) from error
    spec = transformer_spec.TransformerEncoderModelSpec(encoder)
    spec.config.layer_norm_epsilon = config.get("layer_norm_eps", 1e-12)
    spec.register_vocabulary(["<unk>", *map(str, range(1, len(encoder.embeddings[0].weight)))])
    spec.validate()
    return spec


def _fill(encoder: Any, file: Any, first_position: int) -> None:
    stored = {}
    for key in file.keys():  # noqa: SIM118 (it is no dictionary)
        name = key.removeprefix("bert.").removeprefix("roberta.")
        stored[name.replace(".gamma", ".weight").replace(".beta", ".bias")] = file.get_slice(key)

    def whole(name: str) -> np.ndarray:
        return stored[name][:].astype(np.float32)

    def rounded(part: Any, *names: str, largest: int = 127) -> None:
        weights, scales = [], []
        for matrix in (stored[f"{name}.weight"] for name in names):
            for start in range(0, rows := matrix.get_shape()[0], _BLOCK):
                block = matrix[start : min(start + _BLOCK, rows)].astype(np.float32)
                scales.append(largest / np.abs(block).max(axis=1).clip(1e-9))
                weights.append(np.rint(block * scales[-1][:, None]).astype(np.int8))
        part.weight, part.weight_scale = np.concatenate(weights), np.concatenate(scales)

    def linear(part: Any, *names: str) -> None:
        rounded(part, *names, largest=_LARGEST_WEIGHT)
        part.bias = np.concatenate([whole(f"{name}.bias") for name in names])

    def norm(part: Any, name: str) -> None:
        part.gamma, part.beta = whole(f"{name}.LayerNorm.weight"), whole(f"{name}.LayerNorm.bias")

    rounded(encoder.embeddings[0], "embeddings.word_embeddings")
    rounded(encoder.embeddings[1], "embeddings.token_type_embeddings")
    encoder.position_encodings.encodings = whole("embeddings.position_embeddings.weight")[first_position:]
    norm(encoder.layernorm_embedding, "embeddings")
    for i, layer in enumerate(encoder.layer):
        at, attention = f"encoder.layer.{i}", layer.self_attention
        linear(attention.linear[0], *(f"{at}.attention.self.{part}" for part in ("query", "key", "value")))
        linear(attention.linear[1], f"{at}.attention.output.dense")
        norm(attention.layer_norm, f"{at}.attention.output")
        linear(layer.ffn.linear_0, f"{at}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{at}.output.dense")
        norm(layer.ffn.layer_norm, f"{at}.output")
