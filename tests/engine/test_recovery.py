"""A model or a service misbehaves; nothing shifted is written, and a failed segment stays open."""

import random
import re
import socket
import threading
import time

import pytest

from benchmarks.simulator import Response, completion, error, marked, unmark
from tests.builders import manual
from tests.formats.contract import shuffled
from threadline import Outcome, Segment, ThreadlineError, translate_segments
from threadline.execution.placement import place_codes
from threadline.segments import wire
from threadline_formats.text.segment import Code, Role, codes, content, is_legal, plain

GERMAN = {"source_language": "en", "to": "de"}
BOLD, UNBOLD, ICON = Code(7, Role.OPEN, "bold"), Code(7, Role.CLOSE, "bold"), Code(9)


def with_lines(change):
    """Misbehaves by changing the list of texts; the numbers are then given out again from the first."""

    def misbehave(request, reply):
        numbers, texts = zip(*(line.split(" ", 1) for line in reply.split("\n")), strict=True)
        changed = change(list(texts)) if len(texts) > 3 else texts
        return "\n".join(f"{number} {text}" for number, text in zip(numbers, changed, strict=False))

    return misbehave


def every(nth, response):
    return lambda request, reply: response if request.number % nth == 1 else None


FAULTS = {
    "fused": with_lines(lambda texts: [texts[0], f"{texts[1]} {texts[2]}", *texts[3:]]),
    "shifted and padded": with_lines(lambda texts: [texts[0], f"{texts[1]} {texts[2]}", *texts[3:], "…"]),
    "swapped": with_lines(lambda texts: [texts[1], texts[0], *texts[2:]]),
    "empty line": with_lines(lambda texts: ["", *texts[1:]]),
    "runaway": with_lines(lambda texts: [texts[0] + " und so" * 60, *texts[1:]]),
    "broken line": with_lines(lambda texts: [*texts[:-1], texts[-1].replace(" ", "\n", 1)]),
    "chatter": lambda request, reply: f"Sure! Here it is:\n\n```\n{reply}\n```\n\nAnything else?",
    "reasoning": lambda request, reply: f"<think>\n{unmark(reply)}\n</think>\n{reply}",
    "reasoning without its start": lambda request, reply: f"{unmark(reply)}\n</think>\n{reply}",
    "cut off": lambda request, reply: completion(reply[:-9], "length") if len(reply) > 400 else None,
    "invented tags": lambda request, reply: re.sub(r"\] (.*)", r"] <b>\1</b><x5/>", reply),
    "cut prompt": lambda r, reply: (
        completion(unmark(reply), prompt_tokens=40) if len(r.asked) > 300 else None
    ),
    "too long": lambda r, reply: error(400, "context_length_exceeded") if len(r.asked) > 300 else None,
    "rate limit": every(3, error(429, "rate_limit_exceeded", retry_after_ms="20")),
    "overload": every(3, error(503, "overloaded", retry_after="0.01")),
    "gateway": lambda r, _: (
        error(504, "x", "Took too long", retry_after="0.01") if r.number < 13 and r.number % 4 else None
    ),
    "html": every(4, Response("<html>Wait</html>")),
    "error with status 200": every(4, Response({"error": {"code": 502, "message": "upstream"}})),
    "no choices": every(4, Response({"choices": None})),
    "aborted": every(4, completion("[1] x", "aborted")),
    "no temperature": lambda r, _: (
        error(400, "unsupported", param="temperature") if "temperature" in r.body else None
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_every_segment_ends_with_its_own_translation(endpoint, model, fault):
    endpoint.misbehave, text = FAULTS[fault], manual(24)
    results = translate_segments(text, concurrency=2, **GERMAN, **model)
    assert [result.text for result in results] == [marked(each) for each in text]


def test_a_refused_limit_is_renamed_once(endpoint, model):
    endpoint.misbehave = lambda r, _: (
        error(400, "unsupported", param="max_tokens") if "max_tokens" in r.body else None
    )
    translate_segments(manual(6), paper=True, concurrency=1, **GERMAN, **model)
    assert ["max_completion_tokens" in request.body for request in endpoint.requests] == [False] + [True] * 6


def test_a_model_that_reasons_past_the_limit_gets_none(endpoint, model):
    endpoint.misbehave = lambda request, _: completion("", "length") if "max_tokens" in request.body else None
    [result] = translate_segments(["Open the lid."], **GERMAN, **model | {"model": "deepseek:m"})
    assert result.text == marked("Open the lid.")


@pytest.mark.parametrize(
    "response",
    [
        completion(None, "content_filter"),
        error(400, "content_filter"),
        error(500, "x", retry_after="0.001"),
        "I cannot.",
    ],
)
def test_one_segment_that_always_fails_stays_open_and_the_rest_is_done(endpoint, model, response):
    text = manual(12)
    endpoint.misbehave = lambda request, _: response if text[5] in request.asked else None
    results = translate_segments(text, concurrency=1, **GERMAN, **model)
    assert [result.text for result in results] == ["" if n == 5 else marked(t) for n, t in enumerate(text)]
    assert results[5].outcome is Outcome.OPEN and results[5].problem
    assert results[6].trace.passage[0] == 6  # the trace tells of the split


def test_passages_shrink_when_long_ones_keep_failing(endpoint, model):
    endpoint.misbehave = FAULTS["fused"]
    translate_segments(manual(200), method="sentence", concurrency=1, **GERMAN, **model)
    sizes = [request.asked.count("\n") + 1 for request in endpoint.requests]
    assert sizes[0] > 20 and max(sizes[-40:]) <= 3


def test_a_rate_limit_lowers_the_requests_at_once(endpoint, model):
    running = threading.Semaphore(2)

    def two_at_a_time(request, reply):
        if not running.acquire(blocking=False):
            return error(429, "rate_limit_exceeded", retry_after_ms="30")
        time.sleep(0.01)
        return running.release()

    endpoint.misbehave = two_at_a_time
    results = translate_segments(manual(60), method="sentence", paper=True, concurrency=16, **GERMAN, **model)
    assert all(result.text for result in results) and len(endpoint.requests) < 130


def test_a_stalled_request_is_sent_again(endpoint, model):
    endpoint.misbehave = lambda request, _: time.sleep(3) if request.number == 1 else None
    assert translate_segments(["Open the lid."], timeout=1, **GERMAN, **model)[0].text
    assert len(endpoint.requests) == 2


def test_a_reply_that_trickles_for_ever_is_given_up():
    def trickle(listener):
        while True:
            try:
                with listener.accept()[0] as client:
                    client.sendall(b"HTTP/1.1 200 OK\r\ncontent-length: 99999\r\n\r\n")
                    for _ in range(200):
                        client.sendall(b" ")
                        time.sleep(0.02)
            except ConnectionError:
                continue
            except OSError:
                return

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=trickle, args=(listener,), daemon=True).start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        with pytest.raises(ThreadlineError, match=r"no reply in 0\.2 s"):
            translate_segments(["Open the lid."], model="m", base_url=url, timeout=0.2, **GERMAN)


def test_an_unchanged_sentence_is_asked_again_alone_and_then_flagged(endpoint, model):
    text = ["Open the lid of the machine.", "Close it again when you are done."]
    endpoint.misbehave = lambda request, reply: reply.replace(marked(text[0]), text[0])
    first, second = translate_segments(text, **GERMAN, **model)
    assert endpoint.requests[-1].asked == f"[1] {text[0]}" and len(endpoint.requests) == 2
    assert first.flags and not second.flags


def test_lost_codes_are_put_around_the_translated_span_and_flagged(endpoint, model):
    replies = {"Press Start now.": "Jetzt auf Starten drücken.", "Start": "starten"}
    endpoint.misbehave = lambda r, _: (
        r.asked.split()[0] + " " + replies[re.sub(r"\[\d\] |<.*?>", "", r.asked)]
    )
    [result] = translate_segments(
        [Segment(("Press ", BOLD, "Start", UNBOLD, ICON, " now."))], **GERMAN, **model
    )
    assert result.target == ("Jetzt auf ", BOLD, "Starten", UNBOLD, ICON, " drücken.") and result.flags


def test_a_lost_placeholder_is_kept_by_going_piece_by_piece(endpoint, model):
    endpoint.misbehave = lambda request, reply: re.sub("<.*?>", "", reply)
    [result] = translate_segments(["Copy %s to %d places"], **GERMAN, **model)
    assert result.text == "Copyʉ %s toʉ %d placesʉ" and result.flags


def test_codes_may_move_but_unnumbered_placeholders_may_not(endpoint, model):
    endpoint.misbehave = lambda r, _: "[1] <x2/> vor <x1/>" if "<x1/> after <x2/>" in r.asked else None
    assert translate_segments(["{a} after {b}"], **GERMAN, **model)[0].text == "{b} vor {a}"
    assert re.findall("%.", translate_segments(["%s after %d"], **GERMAN, **model)[0].text) == ["%s", "%d"]


@pytest.mark.parametrize("reply", ["&lt;Eingabe&gt; &amp;lt; <b1>x</b1>", "<Eingabe> &amp;lt; <b1>x</b1>"])
def test_text_that_looks_like_a_tag_comes_back_as_text(endpoint, model, reply):
    endpoint.misbehave = lambda request, _: f"[1] {reply}"
    [result] = translate_segments([Segment(("<Enter> &lt; ", BOLD, "y", UNBOLD))], **GERMAN, **model)
    assert result.target == ("<Eingabe> &lt; ", BOLD, "x", UNBOLD) and len(endpoint.requests) == 1


def random_content(rng):
    texts = ["lid", "a < b", "<x1/>", "</b1>", "&amp;", "&lt;i>", "[3] ", "<", ">", "<5", "水", "é &"]
    numbers = iter(range(1, 99))

    def level(depth):
        for _ in range(rng.randint(1, 4)):
            yield f" {rng.choice(texts)}{rng.choice(texts)} word"
            if rng.random() < 0.4:
                yield Code(next(numbers), kind=rng.choice(["", "placeholder"]), fixed=rng.random() < 0.3)
            if depth and rng.random() < 0.4:
                number = next(numbers)
                yield from (Code(number, Role.OPEN), *level(depth - 1), Code(number, Role.CLOSE))

    return content(["Start", *level(2), "end"])


@pytest.mark.parametrize("seed", range(40))
def test_any_segment_survives_the_wire_and_any_loss_of_its_codes(seed):
    rng = random.Random(seed)
    source = random_content(rng)
    tags = wire.tags_of(source)
    moved = content(["A", *shuffled(source, rng), "Z"])
    assert wire.decode(wire.encode(moved, tags), source, tags) == (moved, False)
    damaged = content(
        part for part in moved if part not in rng.sample(codes(source), len(codes(source)) // 2 + bool(tags))
    )
    placed = place_codes(source, damaged, list)
    assert is_legal(source, placed) and plain(placed).count("word") == plain(source).count("word")


def test_a_model_that_never_answers_in_form_is_not_paid_for_the_whole_document(endpoint, model):
    endpoint.misbehave = lambda *_: "I would rather write a poem."
    results = translate_segments(manual(400), method="sentence", concurrency=1, **GERMAN, **model)
    assert len(endpoint.requests) < 120 and "no usable reply" in results[-1].problem


def test_a_segment_whose_tags_derail_the_model_is_translated_without_them(endpoint, model):
    endpoint.misbehave = lambda request, _: (
        completion("[1] <b1>" * 9, "length") if "<" in request.asked else None
    )
    [result] = translate_segments([Segment(("Press ", BOLD, "Start", UNBOLD, " now."))], **GERMAN, **model)
    assert result.target == ("Pressʉ ", BOLD, "Startʉ", UNBOLD, " nowʉ.") and result.flags
