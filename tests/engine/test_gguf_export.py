"""Converting SmolLM3, with a tiny model of its shape."""

import json

import gguf
import numpy as np
import pytest

from threadline.models import gguf_export, templates
from threadline_formats.errors import ThreadlineError

SHAPES = {
    "model.embed_tokens.weight": (2500, 32),
    "model.layers.0.self_attn.q_proj.weight": (8, 32),
    "model.norm.weight": (32,),
}


def write_model(folder, model_type="smollm3"):
    """Writes a model in which each row holds one value, and returns the weights."""
    numbers = ["num_hidden_layers", "max_position_embeddings", "hidden_size", "intermediate_size"]
    numbers += ["num_attention_heads", "num_key_value_heads", "rms_norm_eps", "rope_theta"]
    config = dict.fromkeys(numbers, 2) | {"model_type": model_type, "bos_token_id": 0, "eos_token_id": 2}
    tokenizer = {
        "pre_tokenizer": {"pretokenizers": [{"type": "Split"}, {"type": "ByteLevel"}]},
        "model": {"vocab": {"b": 1, "a": 0}, "merges": [["a", "b"]]},
        "added_tokens": [
            {"id": 2, "content": "<|im_end|>", "special": True},
            {"id": 3, "content": "<code>", "special": False},
        ],
    }
    for name, content in {"config": config, "tokenizer": tokenizer, "tokenizer_config": {}}.items():
        (folder / f"{name}.json").write_text(json.dumps(content))
    weights, header, data = {}, {"__metadata__": {}}, b""
    for name, shape in SHAPES.items():
        weights[name] = (np.indices(shape)[0] % 100).astype(np.float32)
        raw = (weights[name].view(np.uint32) >> 16).astype("<u2").tobytes()
        header[name] = {"dtype": "BF16", "shape": shape, "data_offsets": [len(data), len(data + raw)]}
        data += raw
    text = json.dumps(header).encode()
    (folder / "model.safetensors").write_bytes(len(text).to_bytes(8, "little") + text + data)
    return weights


def test_smollm3_keeps_its_weights_and_added_tokens_and_gets_a_plain_template(tmp_path):
    weights = write_model(tmp_path)
    gguf_export.convert(tmp_path, tmp_path / "model.gguf")
    model = gguf.GGUFReader(tmp_path / "model.gguf")
    assert [tensor.tensor_type.name for tensor in model.tensors] == ["Q8_0", "Q4_0", "F32"]
    embedding, query, norm = (gguf.dequantize(tensor.data, tensor.tensor_type) for tensor in model.tensors)
    assert np.allclose(embedding, weights["model.embed_tokens.weight"], rtol=0.01)
    assert query[:, 0].tolist() == [0, 2, 1, 3, 4, 6, 5, 7]
    assert norm.tolist() == list(range(32))
    fields = {name: field.contents() for name, field in model.fields.items()}
    assert fields["general.architecture"] == "smollm3"
    assert fields["tokenizer.ggml.tokens"] == ["a", "b", "<|im_end|>", "<code>"]
    assert fields["tokenizer.ggml.token_type"][2:] == [gguf.TokenType.CONTROL, gguf.TokenType.USER_DEFINED]
    assert fields["tokenizer.chat_template"] == templates.SMOLLM3


def test_another_family_is_refused(tmp_path):
    write_model(tmp_path, "qwen3")
    with pytest.raises(ThreadlineError, match="Name a GGUF model"):
        gguf_export.convert(tmp_path, tmp_path / "model.gguf")
