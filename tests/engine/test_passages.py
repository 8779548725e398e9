import random

import pytest

from threadline.models.providers import Profile
from threadline.planning.passages import LONGEST_SENTENCE_CUES, lanes
from threadline.segments.nodes import Node
from threadline_formats.text.segment import Segment


@pytest.mark.parametrize("seed", range(60))
def test_lanes_hold_every_line_once_in_order_within_all_limits(seed):
    rng = random.Random(seed)
    profile = Profile(rng.choice([1, 4, 30]), rng.choice([1024, 8192]), rng.choice([1, 3, 40]))
    nodes = []
    for index in range(rng.choice([1, 7, 400])):
        segment = Segment(("word " * rng.choice([1, 5, 20, 90]),), continues=rng.random() < 0.2)
        nodes.append(Node(0, index, segment, segment.source))
        nodes[-1].index = index
    cut = lanes(nodes, profile, lambda before, after: rng.random())
    passages = [passage for lane in cut for passage in lane]
    assert len(cut) <= profile.slots and all(passages)
    assert [node for passage in passages for node in passage] == nodes
    for passage in passages:
        fits = (
            len(passage) <= profile.passage_lines and sum(n.cost for n in passage) <= profile.passage_tokens
        )
        is_one_sentence = all(node.segment.continues for node in passage[:-1])
        assert fits or (is_one_sentence and len(passage) <= LONGEST_SENTENCE_CUES)
