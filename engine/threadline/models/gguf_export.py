"""Converts a SmolLM model from safetensors into the GGUF file that llama.cpp loads."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Precision
from numpy.typing import NDArray

from threadline.models import templates
from threadline_formats.errors import ThreadlineError

_DESCRIPTIONS = ("config.json", "tokenizer.json", "tokenizer_config.json")
_TENSORS = "model*.safetensors"
FILES = [*_DESCRIPTIONS, _TENSORS]

_ROWS_AT_ONCE = 2048


@dataclass(frozen=True)
class _Family:
    architecture: gguf.MODEL_ARCH
    pre_tokenizer: str
    precision: Precision
    template: str = ""
    """Replaces the model's own chat template."""


# By the model's type and the steps of its pre-tokenizer. Of the types that the gguf package can write, Q4_0
# is the fastest on a processor, but it makes the smaller SmolLM2 models visibly worse.
_FAMILIES = {
    ("llama", "Digits", "ByteLevel"): _Family(gguf.MODEL_ARCH.LLAMA, "smollm", Precision.Q8_0),
    ("smollm3", "Split", "ByteLevel"): _Family(
        gguf.MODEL_ARCH.SMOLLM3, "llama-bpe", Precision.Q4_0, templates.SMOLLM3
    ),
}


@dataclass(frozen=True)
class _Tensor:
    name: str
    shape: tuple[int, ...]
    file: Path
    offset: int

    def rows(self, first: int, count: int) -> NDArray[np.float32]:
        """Reads up to `count` rows. The safetensors package gives bfloat16 only through torch."""
        width, count = int(np.prod(self.shape[1:])), min(count, self.shape[0] - first)
        halves = np.fromfile(self.file, "<u2", count * width, offset=self.offset + 2 * first * width)
        return (halves.astype(np.uint32) << 16).view(np.float32).reshape(count, *self.shape[1:])


def convert(folder: Path, output: Path) -> None:
    """Writes the model in `folder` as GGUF, holding one tensor in memory at a time."""
    config, tokenizer, chat = (json.loads((folder / name).read_bytes()) for name in _DESCRIPTIONS)
    steps = [step["type"] for step in (tokenizer["pre_tokenizer"] or {}).get("pretokenizers", [])]
    family = _FAMILIES.get((config["model_type"], *steps))
    if family is None:
        raise ThreadlineError("Only SmolLM2 and SmolLM3 are converted from safetensors. Name a GGUF model")
    writer = gguf.GGUFWriter(output, gguf.MODEL_ARCH_NAMES[family.architecture])
    _describe(writer, config, family)
    _add_vocabulary(writer, config, tokenizer, family)
    writer.add_chat_template(family.template or chat["chat_template"])
    names = gguf.get_tensor_name_map(family.architecture, config["num_hidden_layers"])
    tensors = [(tensor, _precision(tensor, family)) for tensor in _tensors(folder)]
    for tensor, precision in tensors:
        name = str(names.get_name(tensor.name, try_suffixes=(".weight",)))
        size = int(np.prod(gguf.quant_shape_to_byte_shape(tensor.shape, precision)))
        writer.add_tensor_info(name, tensor.shape, np.dtype(np.float32), size, precision)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    for tensor, precision in tensors:
        writer.write_tensor_data(_quantised(tensor, precision, config))
    writer.close()


def _precision(tensor: _Tensor, family: _Family) -> Precision:
    if len(tensor.shape) == 1:
        return Precision.F32
    # The embedding is also the output layer, where errors change the choice of words directly.
    return Precision.Q8_0 if "embed_tokens" in tensor.name else family.precision


def _quantised(tensor: _Tensor, precision: Precision, config: dict[str, Any]) -> NDArray[Any]:
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    starts = range(0, tensor.shape[0], _ROWS_AT_ONCE)
    rows = np.concatenate([gguf.quantize(tensor.rows(first, _ROWS_AT_ONCE), precision) for first in starts])
    if count := heads.get(tensor.name.split(".")[-2]):
        # llama.cpp rotates neighbouring dimensions, where the original rotates the two halves.
        return rows.reshape(count, 2, -1, rows.shape[1]).swapaxes(1, 2).reshape(rows.shape)
    return rows


def _describe(writer: gguf.GGUFWriter, config: dict[str, Any], family: _Family) -> None:
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{family.precision.name}"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _add_vocabulary(
    writer: gguf.GGUFWriter, config: dict[str, Any], tokenizer: dict[str, Any], family: _Family
) -> None:
    added = tokenizer["added_tokens"]
    numbers = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in added}
    tokens = sorted(numbers, key=numbers.get)
    kinds = {
        token["content"]: gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED
        for token in added
    }
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(family.pre_tokenizer)
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.get(token, gguf.TokenType.NORMAL) for token in tokens])
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _tensors(folder: Path) -> Iterator[_Tensor]:
    for path in sorted(folder.glob(_TENSORS)):
        with path.open("rb") as file:
            length = int.from_bytes(file.read(8), "little")
            entries = json.loads(file.read(length))
        entries.pop("__metadata__", None)
        for name, entry in entries.items():
            if entry["dtype"] != "BF16":
                raise ThreadlineError("Only bfloat16 weights are converted. Name a GGUF model")
            yield _Tensor(name, tuple(entry["shape"]), path, 8 + length + entry["data_offsets"][0])
