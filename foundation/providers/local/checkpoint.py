"""A pretrained DeBERTa-v3 cross-encoder as it lies on disk: its tokenizer, shape and weights."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from safetensors import safe_open

from foundation.errors import ProviderError
from foundation.providers.local import runtime
from foundation.providers.local.hub import model_file

DEFAULT_MODEL = "cross-encoder/nli-deberta-v3-small"

PROJECTIONS = {
    "query": "attention.self.query_proj",
    "key": "attention.self.key_proj",
    "value": "attention.self.value_proj",
    "attended": "attention.output.dense",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
}
NORMS = {"attention_norm": "attention.output.LayerNorm", "output_norm": "output.LayerNorm"}
WORD_TABLE = "deberta.embeddings.word_embeddings.weight"


@dataclass(frozen=True, slots=True)
class Tokens:
    """`[CLS] first [SEP] second [SEP]`."""

    ids: tuple[int, ...]
    second_start: int

    def __len__(self) -> int:
        return len(self.ids)


class Checkpoint:
    """Constructing one downloads the model if need be. It keeps no weights in memory."""

    def __init__(self, model: str = DEFAULT_MODEL) -> None:
        config = runtime.model_config(model)
        if config.get("model_type") != "deberta-v2" or not config.get("share_att_key"):
            raise ProviderError(f"{model} is not a DeBERTa-v3 model. Use {DEFAULT_MODEL}, or a copy of it.")
        self.model = model
        self.layers: int = config["num_hidden_layers"]
        self.width: int = config["hidden_size"]
        self.heads: int = config["num_attention_heads"]
        self.epsilon: float = config["layer_norm_eps"]
        self._buckets: int = config["position_buckets"]
        self._max_distance: int = config["max_position_embeddings"] - 1
        self._tokenizer_path = model_file(model, "tokenizer.json")
        self._weights_path = model_file(model, "model.safetensors")
        # Tells fine-tunings of one architecture apart without reading half a gigabyte.
        self.fingerprint = hashlib.sha256(self.tensor("classifier.weight").tobytes()).hexdigest()[:16]

    def token_ids(self, text: str) -> list[int]:
        """Without special tokens: a "[SEP]" in the text separates nothing."""
        tokenizer = runtime.open_tokenizer(self._tokenizer_path)
        special = tokenizer.encode("").ids
        return [token for token in tokenizer.encode(runtime.encodable(text)).ids if token not in special]

    def join(self, first: Sequence[int], second: Sequence[int]) -> Tokens:
        """The model's input for two lists of `token_ids`, which the caller has cut to length."""
        opening, separator = runtime.open_tokenizer(self._tokenizer_path).encode("").ids
        return Tokens((opening, *first, separator, *second, separator), second_start=len(first) + 2)

    def tensor(self, name: str) -> np.ndarray:
        return runtime.tensor(self._weights_path, name)

    def layer(self, index: int) -> dict[str, np.ndarray]:
        """`<name>.weight` and `<name>.bias` for each name in PROJECTIONS and NORMS."""
        return {
            f"{name}.{part}": self.tensor(f"deberta.encoder.layer.{index}.{stored}.{part}")
            for name, stored in (PROJECTIONS | NORMS).items()
            for part in ("weight", "bias")
        }

    def word_vectors(self, ids: Sequence[int]) -> np.ndarray:
        """The input of the first layer.

        The word table is most of the model. It is mapped for the moment of the look-up only, so all
        processes share it through the page cache and none holds it.
        """
        with safe_open(self._weights_path, "np") as weights:
            table = weights.get_slice(WORD_TABLE)
            rows = np.concatenate([table[token : token + 1] for token in ids])
        return self._normalised(rows.astype(np.float32, copy=False), "deberta.embeddings.LayerNorm")

    def position_vectors(self) -> np.ndarray:
        return self._normalised(
            self.tensor("deberta.encoder.rel_embeddings.weight"), "deberta.encoder.LayerNorm"
        )

    def position_rows(self, length: int) -> np.ndarray:
        """The row of `position_vectors` for each distance from 1 - length to length - 1.

        Near distances have a row each, and far ones share rows on a logarithmic scale.
        """
        distances = np.arange(1 - length, length)
        near = self._buckets // 2
        scale = np.log(np.maximum(np.abs(distances), near) / near) / np.log(self._max_distance / near)
        far = (np.ceil(scale * (near - 1)) + near) * np.sign(distances)
        buckets = np.where(np.abs(distances) <= near, distances, far).astype(np.int64)
        return np.clip(buckets + self._buckets, 0, 2 * self._buckets - 1)

    def _normalised(self, rows: np.ndarray, norm: str) -> np.ndarray:
        return runtime.layer_norm(
            rows, self.tensor(f"{norm}.weight"), self.tensor(f"{norm}.bias"), self.epsilon
        )
