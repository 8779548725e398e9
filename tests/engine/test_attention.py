import subprocess
import sys

import numpy as np
import pytest

from threadline.planning import attention
from threadline.planning.attention import NO_SENTENCE, Block, attended, sentence_scores
from threadline_formats.errors import ThreadlineError

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
STORY = [
    "Marta keeps forty beehives behind the mill.",
    "The river froze early that year.",
    "",
    "Trains to the coast stopped running in November.",
    "Nobody had bought enough coal.",
    "The school closed for a week.",
    "In spring Marta opened the beehives behind the mill.",
]


def by_the_paper(weights, owners, pooling, sees=lambda token, other: True):
    """Equations 1-3 in plain loops, over weights[head][token][other token]."""
    tokens = {
        owner: [n for n, found in enumerate(owners) if found == owner]
        for owner in set(owners) - {NO_SENTENCE}
    }
    scores = {}
    for current in tokens:
        for earlier in (sentence for sentence in tokens if sentence < current):
            pooled = []
            for i in tokens[current]:
                row = [
                    sum(head[i][k] for head in weights) / len(weights) for k in tokens[earlier] if sees(i, k)
                ]
                if row:
                    pooled.append(max(row) if pooling == "max" else sum(row) / len(row))
            if pooled:
                scores[current, earlier] = sum(pooled) / len(tokens[current])
    return scores


def flat(scored):
    return {(current, earlier): score for current, row in scored for earlier, score in dict(row).items()}


@pytest.mark.parametrize("pooling", ["max", "mean"])
@pytest.mark.parametrize(("stride", "reach"), [(99, 99), (5, 99), (4, 6), (1, 3)])
def test_scores_follow_equations_1_to_3_wherever_the_window_cuts(pooling, stride, reach):
    lengths = {0: 3, 1: 1, 3: 14, 4: 2, 5: 5}
    owners = [owner for sentence, size in lengths.items() for owner in [sentence] * size + [NO_SENTENCE]]
    weights = np.tril(np.random.default_rng(1).random((3, len(owners), len(owners)), dtype=np.float32))
    firsts = {start: max(0, start - reach) for start in range(0, len(owners), stride)}
    blocks = [Block(weights[:, at : at + stride, first : at + stride], first) for at, first in firsts.items()]

    expected = by_the_paper(weights.tolist(), owners, pooling, lambda i, k: k >= firsts[i - i % stride])

    assert flat(sentence_scores(blocks, np.array(owners), pooling)) == pytest.approx(expected, rel=1e-5)


def test_without_the_extra_the_error_gives_the_install_command(monkeypatch):
    monkeypatch.setattr(attention, "find_spec", lambda name: None)
    with pytest.raises(ThreadlineError, match=r'pip install "\.\[cap\]"'):
        attended(STORY)


def test_importing_does_not_import_torch():
    script = "import sys, threadline.planning.attention; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def transformers_attention(folder, sentences):
    """The last layer's weights over the whole text in one pass, and each token's sentence."""
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(folder)
    network = AutoModelForCausalLM.from_pretrained(folder, attn_implementation="eager", dtype=torch.float32)
    [line_break] = tokenizer.encode("\n")
    tokens, owners = [line_break], [NO_SENTENCE]
    for position, sentence in enumerate(sentences):
        if line := tokenizer.encode(sentence):
            tokens += [*line, line_break]
            owners += [position] * len(line) + [NO_SENTENCE]
    with torch.no_grad():
        return network(torch.tensor([tokens]), output_attentions=True).attentions[-1][0].tolist(), owners


@pytest.fixture(params=["llama", "mistral", "qwen2", "qwen3"])
def one_layer_model(request, tmp_path):
    """With one layer a token's key depends on nothing before it, so a window has an exact reference."""
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(SMALL_MODEL)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 4, "num_key_value_heads": 2}
    config = AutoConfig.for_model(
        request.param, vocab_size=len(tokenizer), num_hidden_layers=1, initializer_range=0.2, **sizes
    )
    torch.manual_seed(0)
    AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    return str(tmp_path)


@pytest.mark.model
@pytest.mark.parametrize(("pooling", "stride"), [("max", 384), ("mean", 7)])
def test_the_real_model_agrees_with_transformers_own_attention(pooling, stride, monkeypatch):
    monkeypatch.setattr("threadline.planning.attention_model.STRIDE", stride)
    expected = by_the_paper(*transformers_attention(SMALL_MODEL, STORY), pooling)

    found = attended(STORY, count=len(STORY), pooling=pooling, model=SMALL_MODEL)

    assert flat(enumerate(found)) == pytest.approx(expected, rel=1e-3)


@pytest.mark.model
def test_a_slid_window_equals_a_text_that_starts_there(one_layer_model, monkeypatch):
    from threadline.planning import attention_model

    tokens, _ = attention_model.load(one_layer_model, print).tokenise(STORY[3:6])
    monkeypatch.setattr(attention_model, "STRIDE", len(tokens))
    monkeypatch.setattr(attention_model, "REACH", len(tokens))
    expected = by_the_paper(*transformers_attention(one_layer_model, STORY[3:6] * 2), "max")

    found = attended(STORY[3:6] * 4, count=9, model=one_layer_model)

    last_stride = {(at - 6, to - 6): score for (at, to), score in flat(enumerate(found)).items() if at >= 9}
    assert last_stride == pytest.approx({pair: expected[pair] for pair in expected if pair[0] >= 3}, rel=1e-3)


@pytest.mark.model
def test_the_best_scores_are_kept_in_document_order():
    every = attended(STORY, count=len(STORY), model=SMALL_MODEL)[-1]
    best = attended(STORY, count=2, model=SMALL_MODEL)

    assert best[-1] == sorted(sorted(every, key=lambda scored: scored[1])[-2:])
    assert [len(row) for row in best] == [0, 1, 0, 2, 2, 2, 2]
    assert 0 in dict(best[-1])


@pytest.mark.model
def test_a_sentence_longer_than_the_window_has_context_and_is_context():
    found = attended([STORY[0], " ".join(STORY * 30), STORY[1]], model=SMALL_MODEL)
    assert [[position for position, _ in row] for row in found] == [[], [0], [1]]
    assert attended(["", " "], model=SMALL_MODEL) == [[], []]


@pytest.mark.model
def test_a_folder_without_a_model_is_a_plain_error(tmp_path):
    with pytest.raises(ThreadlineError, match="cannot be loaded"):
        attended(STORY, model=str(tmp_path))
