"""The local causal model whose attention CAP reads. Importing this imports torch.

A document is read once, a stride at a time. Every layer keeps the keys and values of the last `REACH`
tokens, so the window slides without any token being computed twice.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import snapshot_download
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError

from threadline.events import Caution, Listener, Preparing
from threadline.planning.attention import NO_SENTENCE, Block
from threadline_formats.errors import ThreadlineError

DEFAULT_MODEL = "Qwen/Qwen2.5-0.5B-Instruct"
FALLBACK_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
REACH = 768
"""Earlier tokens that a stride sees: about 35 sentences."""
STRIDE = 384

# Kept keys stay valid only with rotary positions, and `_attend` is plain scaled dot-product attention.
_FAMILIES = ("llama", "mistral", "qwen2", "qwen3")
_FILES = ["config.json", "tokenizer*", "model*.safetensors*"]
_loaded: dict[str | None, Reader] = {}


@dataclass
class _Window:
    """What the layers share while they read one document."""

    last_layer: int
    kept: dict[int, tuple[Any, Any]] = field(default_factory=dict)
    mask: Any = None
    weights: Any = None


@dataclass(frozen=True)
class Reader:
    tokenizer: Any
    network: Any

    @property
    def sink(self) -> int:
        """A model parks spare attention on its first token, so that token is one that no sentence owns."""
        return int(self.tokenizer("\n").input_ids[0])

    def tokenise(self, sentences: Sequence[str]) -> tuple[list[int], list[int]]:
        """The tokens of the document, a sentence a line, and the sentence that owns each."""
        texts = ["\n", *(sentence.strip() for sentence in sentences)]
        line_break, *lines = self.tokenizer(texts, add_special_tokens=False, verbose=False).input_ids
        tokens, owners = [], []
        for position, line in enumerate(lines):
            if line:
                tokens += line + line_break
                owners += [position] * len(line) + [NO_SENTENCE] * len(line_break)
        return tokens, owners

    def read(self, tokens: list[int]) -> Iterator[Block]:
        window = _Window(self.network.config.num_hidden_layers - 1)
        for start in range(0, len(tokens), STRIDE):
            stride, first = tokens[start : start + STRIDE], max(0, start - REACH)
            # The sink leads every stride, placed just before the oldest token still in reach.
            positions = [first, *range(start + 1, start + len(stride) + 1)]
            window.mask = _mask(len(stride), start - first)
            with torch.inference_mode():
                self.network(
                    inputs_embeds=self.network.embed_tokens(torch.tensor([[self.sink, *stride]])).float(),
                    position_ids=torch.tensor([positions]),
                    use_cache=False,
                    window=window,
                )
            yield Block(window.weights[0, :, 1:, 1:].numpy(), first)


def _mask(new: int, kept: int) -> Any:
    """Rows are the sink and the new tokens; columns are the sink, the kept tokens and the new."""
    mask = torch.full((1 + new, 1 + kept + new), -torch.inf).triu(kept + 1)
    mask[0, 1:] = -torch.inf
    return mask


def _attend(
    layer: Any, query: Any, key: Any, value: Any, *_: Any, scaling: float, window: _Window, **__: Any
) -> tuple[Any, None]:
    """Stands in for transformers' attention, which returns the weights of all layers or of none."""
    if layer.layer_idx in window.kept:
        key, value = (
            torch.cat([new[:, :, :1], old, new[:, :, 1:]], dim=2)
            for new, old in zip((key, value), window.kept[layer.layer_idx], strict=True)
        )
    window.kept[layer.layer_idx] = key[:, :, 1:][:, :, -REACH:], value[:, :, 1:][:, :, -REACH:]
    if layer.layer_idx == window.last_layer:
        key = key.repeat_interleave(layer.num_key_value_groups, dim=1)
        window.weights = (query @ key.mT).mul_(scaling).add_(window.mask).softmax(dim=-1)
        return query.transpose(1, 2), None  # nothing reads the last layer's output
    mixed = torch.nn.functional.scaled_dot_product_attention(
        query, key, value, window.mask, scale=scaling, enable_gqa=True
    )
    return mixed.transpose(1, 2), None


transformers.AttentionInterface.register("threadline", _attend)


def load(name: str | None, emit: Listener) -> Reader:
    """A hub name or a folder; None for the default. Each is loaded once a process."""
    if name not in _loaded:
        transformers.logging.disable_progress_bar()
        try:
            _loaded[name] = _open(_folder(name, emit) if name else _default_folder(emit))
        except (OSError, ValueError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise ThreadlineError(
                f"The attention model {name or DEFAULT_MODEL} cannot be loaded: {cause}"
            ) from error
    return _loaded[name]


def _default_folder(emit: Listener) -> str:
    try:
        return _folder(DEFAULT_MODEL, emit)
    except (HfHubHTTPError, LocalEntryNotFoundError) as error:
        response = getattr(error, "response", None) or getattr(error.__cause__, "response", None)
        status = getattr(response, "status_code", None)
        if status not in (403, 404) and not _cached(FALLBACK_MODEL):
            raise
        reason = f"the model hub answered {status}" if status else "the model hub is out of reach"
        emit(
            Caution(
                f"{DEFAULT_MODEL} is not available ({reason}). Attention comes from {FALLBACK_MODEL} instead"
            )
        )
        return _folder(FALLBACK_MODEL, emit)


def _folder(name: str, emit: Listener) -> str:
    if folder := name if Path(name).is_dir() else _cached(name):
        return folder
    emit(Preparing(f"Fetching the attention model {name}"))
    return snapshot_download(name, allow_patterns=_FILES)


def _cached(name: str) -> str | None:
    try:
        folder = snapshot_download(name, allow_patterns=_FILES, local_files_only=True)
    except LocalEntryNotFoundError:
        return None
    # An interrupted download leaves the small files without the weights.
    return folder if any(Path(folder).glob("*.safetensors")) else None


def _open(folder: str) -> Reader:
    family = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False).model_type
    if family not in _FAMILIES:
        raise ValueError(f"it is a {family} model; use one of the families {', '.join(_FAMILIES)}")
    # AutoModel is the network without its language-model head.
    network = transformers.AutoModel.from_pretrained(
        folder, attn_implementation="threadline", dtype="auto", use_safetensors=True, trust_remote_code=False
    )
    network.layers[-1].mlp = torch.nn.Identity()
    # Most processors are slow at 16-bit arithmetic. The embedding table is only looked up, and stays small.
    network.layers.float()
    return Reader(transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False), network)
