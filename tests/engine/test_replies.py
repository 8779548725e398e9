"""Junk in a well-formed reply is repaired, asked again, flagged or left open; it never passes as good."""

import re

import pytest

from benchmarks.simulator import marked
from tests.builders import manual, xliff
from threadline import Outcome, Segment, translate_segments
from threadline.checks.checks import Checker
from threadline.checks.faults import Pair
from threadline.checks.refusals import Refusal, refusal
from threadline.execution import doubts, repairs
from threadline.execution.replies import read_lines, shown_pairs
from threadline.execution.track_record import PATIENCE
from threadline.models.errors import UnusableError
from threadline_formats.text.segment import Code, Role

GERMAN = {"source_language": "en", "to": "de", "concurrency": 1}
TEXT = [
    "Switch off the oven before you wipe the door.",
    "Keep children away from all hot surfaces.",
    "A red lamp means that the grill is heating.",
    "Replace a damaged cable at once, please.",
]
LAST = TEXT[-1]
SORRY = "I'm sorry, but I can't help with that."
ONE_BY_ONE = {"paper": True, "method": "sentence"}


def last_becomes(junk):
    return lambda request, reply: reply.replace(marked(LAST), junk)


def every_line(text):
    return lambda request, reply: re.sub(r"\] .*", f"] {text}", reply)


@pytest.mark.parametrize(
    "pattern", [r"\1 \2<|im_end|>", r"\1 \2 </s>", r"\1 **\2**", r"**\1 \2**", r"\1 \1 \2", r"\1 \2\n<eos>"]
)
def test_what_is_certainly_junk_is_removed_without_asking_again(endpoint, model, pattern):
    endpoint.misbehave = lambda _, reply: re.sub(r"(\[\d+\]) (.*)", pattern, reply)
    results = translate_segments(TEXT, **GERMAN, **model)
    assert [(result.text, result.flags) for result in results] == [(marked(text), ()) for text in TEXT]
    assert endpoint.lines == TEXT


@pytest.mark.parametrize(
    ("source", "line"),
    [("[7] Smith", "[7] Smith"), ("**Stop**", "**Halt**"), ("End with &lt;/s&gt;", "Ende mit </s>")],
)
def test_what_the_source_has_too_is_not_removed(source, line):
    assert repairs.repaired(7, source, line) == line


JUNK = {
    "same as the source": f"«{LAST.rstrip('.')}»",
    "source before": f"{LAST} → {marked(LAST)}",
    "also holds the source": f"{marked(LAST)} ({LAST})",
    "control token": "Kabel sofort<|im_end|> ersetzen, bitte.",
    "U+FFFD": "Ein besch\ufffddigtes Kabel sofort ersetzen.",
    "note of its own": "Kabel sofort ersetzen. (Note: formal address.)",
    "number in brackets": "[9] Ein defektes Kabel sofort ersetzen.",
    "script": "Сразу замените повреждённый кабель.",
    "cut off": "Ein beschädigtes Kabel bitte sof",
    "same text": marked(TEXT[0]),
}


@pytest.mark.parametrize("flag", JUNK)
def test_junk_that_stays_is_flagged_once(endpoint, model, flag):
    endpoint.misbehave = last_becomes(JUNK[flag])
    results = translate_segments(TEXT, **GERMAN, **model)
    assert results[-1].text and sum(flag in each for each in results[-1].flags) == 1
    assert endpoint.lines.count(LAST) == 2 and not results[1].flags


@pytest.mark.parametrize("junk", [*JUNK.values(), SORRY])
def test_junk_that_asking_again_cures_leaves_no_flag(endpoint, model, junk):
    endpoint.misbehave = lambda r, reply: last_becomes(junk)(r, reply) if "\n" in r.asked else None
    results = translate_segments(TEXT, **GERMAN, **model)
    assert [(result.text, result.flags) for result in results] == [(marked(text), ()) for text in TEXT]


def test_the_source_is_cut_off_its_translation(endpoint, model):
    endpoint.misbehave = last_becomes(JUNK["source before"])
    assert translate_segments(TEXT, **GERMAN, **model)[-1].text == marked(LAST)


def test_one_text_is_noticed_across_one_line_requests(endpoint, model):
    endpoint.misbehave = every_line("Das Gerät ist jetzt betriebsbereit.")
    results = translate_segments(TEXT, **ONE_BY_ONE, **GERMAN, **model)
    assert all("same text" in " ".join(result.flags) for result in results[1:])


@pytest.mark.parametrize(
    ("source", "flag"), [(LAST, "another segment"), (TEXT[0].replace("wipe", "open"), "similar source")]
)
def test_a_translation_that_the_prompt_showed_is_flagged(endpoint, tmp_path, translate, source, flag):
    shown = "Den Ofen ausschalten, bevor Sie die Tür abwischen."
    endpoint.misbehave = every_line(shown)
    done = f'<source>{TEXT[0]}</source><target state="final">{shown}</target>'
    xliff(tmp_path / "in.xlf", [done, source])
    translate(tmp_path / "in.xlf", "-o", tmp_path / "out.xlf", "--notes", "flags")
    assert flag in (tmp_path / "out.xlf").read_text("utf-8") and endpoint.lines == [source, source]


@pytest.mark.parametrize(
    "text",
    [
        SORRY,
        "I cannot translate this content.",
        "Es tut mir leid, aber ich kann dabei nicht helfen.",
        "Désolé, je ne peux pas vous aider.",
        "抱歉，我无法协助处理该请求。",
        "Извините, я не могу помочь с этим.",
        "申し訳ありませんが、そのリクエストにはお応えできません。",
    ],
)
def test_a_refusal_is_asked_again_and_left_open(endpoint, model, text):
    endpoint.misbehave = last_becomes(text)
    *others, last = translate_segments(TEXT, **GERMAN, **model)
    assert last.outcome is Outcome.OPEN and "refused" in last.problem and endpoint.lines.count(LAST) == 2
    assert all(result.text for result in others)


def test_a_refusal_gets_no_codes_placed_in_it(endpoint, model):
    endpoint.misbehave = every_line(SORRY)
    source = ("Press ", Code(1, Role.OPEN, "bold"), "Start", Code(1, Role.CLOSE, "bold"), " now.")
    assert translate_segments([Segment(source)], **GERMAN, **model)[0].outcome is Outcome.OPEN


@pytest.mark.parametrize(
    ("source", "target", "pair", "verdict"),
    [
        (SORRY, "Tut mir leid, ich kann dabei nicht helfen.", ("en", "de"), Refusal.NONE),
        ("There is nothing I can do.", "Ich kann leider nicht helfen.", ("en", "de"), Refusal.NONE),
        ("对不起，帮不了你。", SORRY, (None, "en"), Refusal.NONE),
        ("Valitettavasti en voi auttaa.", SORRY, ("fi", "en"), Refusal.POSSIBLE),
        ("Den Deckel öffnen.", SORRY, ("de", "en"), Refusal.CERTAIN),
        ("We discuss why it cannot be opened.", SORRY, (None, "de"), Refusal.CERTAIN),
    ],
)
def test_a_source_may_itself_apologise_or_refuse(source, target, pair, verdict):
    assert refusal(source, target, *pair) is verdict


@pytest.mark.parametrize("misbehave", [every_line(SORRY), lambda *_: SORRY], ids=["numbered", "bare"])
def test_a_job_of_refusals_stops_early_and_fails(endpoint, translate, tmp_path, misbehave):
    endpoint.misbehave = misbehave
    xliff(tmp_path / "in.xlf", manual(600))
    done = translate(tmp_path / "in.xlf", "--concurrency", 1)
    assert done.exit_code in (1, 2) and len(set(endpoint.lines)) < 100 and len(endpoint.requests) < 130


def test_a_doubt_that_asking_again_does_not_cure_is_only_flagged(endpoint, model):
    text = manual(80)
    results = translate_segments(text, source_language="en", to="ru", concurrency=1, **model)
    assert [result.text for result in results] == list(map(marked, text))
    assert all(result.flags for result in results) and len(endpoint.lines) == len(text) + PATIENCE


def test_a_single_line_counts_without_its_number(endpoint, model):
    endpoint.misbehave = lambda _, reply: reply.partition("] ")[2]
    results = translate_segments(TEXT, **ONE_BY_ONE, **GERMAN, **model)
    assert [result.text for result in results] == list(map(marked, TEXT)) and endpoint.lines == TEXT


@pytest.mark.parametrize(
    "reply",
    [
        "Hier ist die Übersetzung:",
        "Sure, send me what you have.",
        "1. Kabel ersetzen.",
        "No.",
        "Kabel\nersetzen.",
        LAST,
    ],
)
def test_an_ambiguous_line_without_a_number_does_not_count(endpoint, model, reply):
    endpoint.misbehave = lambda *_: reply
    assert translate_segments([LAST], **GERMAN, **model)[0].outcome is Outcome.OPEN


@pytest.mark.parametrize("junk", [SORRY, "Dich\ufffdtung", "密封垫", "Dichtung (Note: a seal)"])
def test_junk_on_a_term_sheet_is_dropped(endpoint, model, junk):
    endpoint.misbehave = lambda r, reply: reply.replace(f"] {marked('gasket')}", f"] {junk}")
    results = translate_segments(manual(120), **GERMAN, **model)
    hints = {source for result in results for source, _ in result.trace.hints}
    assert any("] gasket" in request.asked for request in endpoint.requests)
    assert hints and "gasket" not in hints


def test_a_shown_line_that_the_reply_repeats_is_ignored():
    turns = [("system", "[4] A note"), ("user", "[5] Two"), ("assistant", "[5] Zwei"), ("user", "[4] One")]
    shown = shown_pairs([{"role": role, "content": text} for role, text in turns])
    asked, reply = {4: "One", 6: "Three"}, "[4] Eins\n[5] Zwei\n[6] Drei"
    assert shown == {5: ("Two", "Zwei")} and read_lines(reply, asked, shown).texts == ["Eins", "Drei"]
    with pytest.raises(UnusableError):
        read_lines(reply, asked)


def test_a_lopsided_reply_is_distrusted(endpoint, model):
    text = [f"{TEXT[0]} {TEXT[1]}".replace(". K", " and k"), TEXT[2], LAST]
    moved = f"[1] Ofen aus.\n[2] {marked(text[0][20:])} {marked(text[1])}\n[3] {marked(LAST)}"
    endpoint.misbehave = lambda request, _: moved if request.number == 1 else None
    assert [result.text for result in translate_segments(text, **GERMAN, **model)] == list(map(marked, text))


@pytest.mark.parametrize(
    ("source", "target", "language", "expected"),
    [
        (LAST, f"“{LAST.upper()}”", "ru", ["untranslated"]),
        (LAST, "Das Kabel bitte sofort ersetzen lassen.", "ru", ["script"]),
        (LAST, "Das 电缆 bitte sofort ersetzen.", "de", ["script"]),
        (LAST, "Das Kabel\ufffd ersetzen.<|eot_id|>", "de", ["characters", "characters"]),
        (LAST, SORRY, "de", ["refusal"]),
        (LAST, "Odmah zamenite oštećeni kabl.", "sr", []),
        (LAST, "Odmah zamenite oštećeni kabl.", "sr-Cyrl", ["script"]),
        (LAST, "破損したケーブルはすぐに交換してください。", "ja", []),
        (LAST, "โปรดเปลี่ยนสายที่ชำรุดทันที", "th", []),
        ("Microsoft Office Word", "Microsoft Office Word", "zh", []),
        ("Micrograms, not ohms", "In μg, nicht in Ω", "de", []),
        ("The sign 北京 means Beijing.", "Das Zeichen 北京 bedeutet Peking.", "de", []),
    ],
)
def test_the_checker_finds_what_any_reader_sees(source, target, language, expected):
    findings = Checker("en", language).check(Segment((source,)), (target,))
    assert [finding.check for finding in findings] == expected


@pytest.mark.parametrize(
    ("source", "target", "details"),
    [
        ("Yeah.", "Ja.", {"also_given_for": ["Yes."]}),
        ("Note: it is hot.", "Hinweis: Es ist heiß.", {}),
        ("Open the lid!", "Deckel öffnen.", {"shown": [("Open the lid.", "Deckel öffnen.")]}),
        ("Open the lid of the oven", "Ofen öffnen", {"ends_reply": True}),
    ],
)
def test_good_lines_raise_no_doubt(source, target, details):
    assert doubts.doubts_about(doubts.Answer(Pair(source, target, "en", "de"), **details)) == ()
