import json

import pytest
from lxml import html

from benchmarks.report import open_units, steps, xliff
from tests.page.client import SAMPLES
from threadline.report import write_report
from threadline.results import (
    Example,
    FileResult,
    JobResult,
    Link,
    Outcome,
    Reason,
    SegmentResult,
    Totals,
    Trace,
)
from threadline_formats.text.segment import Segment

MARKUP = '</script><img src="x" onerror="document.title=1"><!--'
SELECTED = "[aria-selected=true]"
PATH = Trace(
    passage=(9, 9),
    context=(Link(6, Reason.PATH, ("gasket",)), Link(1, Reason.PATH, ("nozzle",)), Link(8, Reason.BEFORE)),
    examples=(Example("Rinse the old gasket twice.", "Die alte Dichtung zweimal spülen.", 82),),
    glossary=(("gasket", "Dichtung"),),
)


def drafted(source, target="Entwurf", **more):
    return SegmentResult(Segment((source,)), Outcome.MACHINE, (target,), **more)


@pytest.fixture
def show(tab, tmp_path):
    """Opens a report with a file for each list of segments."""

    def opened(*files, languages=("en", "de")):
        results = [FileResult(tmp_path / f"{n}.xlf", None, *languages, each) for n, each in enumerate(files)]
        write_report(JobResult(results, Totals(), "Text stays here."), tmp_path / "report.html", True)
        tab.goto((tmp_path / "report.html").as_uri())
        return tab

    return opened


@pytest.fixture
def manual():
    segments = [drafted(text) for text in steps(12)]
    segments[4] = drafted("Wait 30 seconds.", "Kurz warten.", flags=("the translation lacks 30",))
    segments[9] = drafted("Rinse the new gasket twice.", trace=PATH)
    return segments


def numbers(tab, rows=".row"):
    return tab.locator(f"{rows} .number").all_inner_texts()


def test_the_report_holds_matches_but_names_no_memory_or_folder(translate, tmp_path):
    report, memory = tmp_path / "review.html", SAMPLES / "memory.tmx"
    assert (
        translate(
            SAMPLES / "manual.xlf", "-o", tmp_path, "--tm", memory, "--report-matches", "--report", report
        ).exit_code
        == 0
    )
    text = report.read_text("utf-8")
    [file] = json.loads(html.fromstring(text).get_element_by_id("data").text)["files"]
    assert file["name"] == "manual.xlf" and any("examples" in segment for segment in file["segments"])
    assert not any(secret in text for secret in ("memory.tmx", str(SAMPLES), str(tmp_path)))


def test_markup_in_a_document_cannot_end_the_data(translate, tmp_path):
    (tmp_path / "a&b.xlf").write_text(xliff(open_units([f"Type {MARKUP}"])), "utf-8")
    translate(tmp_path / "a&b.xlf", "--report", tmp_path / "review.html")
    page = html.parse(tmp_path / "review.html")
    assert [element.tag for element in page.find("body")] == ["noscript", "script", "script"]
    assert page.xpath("//@src | //@href") == ["data:,"]


@pytest.mark.browser
def test_text_is_only_text_and_nothing_is_loaded(show, tab):
    asked = []
    tab.on("request", lambda request: asked.append(request.url))
    trace = Trace((1, 1), (Link(0, Reason.PATH, (MARKUP,)),), (Example(MARKUP, MARKUP, 80),), summary=MARKUP)
    show([drafted(MARKUP), drafted(MARKUP, MARKUP, flags=(MARKUP,), trace=trace)])
    assert tab.inner_text(f"{SELECTED} .source") == MARKUP
    assert not tab.locator("img").count() and asked == [tab.url]


@pytest.mark.browser
def test_flagged_segments_come_first_and_filters_and_search_narrow_the_list(show, manual):
    tab = show(manual)
    assert numbers(tab)[:3] == ["5", "1", "2"]
    tab.get_by_label("Flagged first").uncheck()
    assert numbers(tab) == [str(number) for number in range(1, 13)]
    tab.get_by_label("Search").fill("NEW gasket")
    assert numbers(tab) == ["10"] and tab.inner_text(".row mark") == "new gasket"
    tab.get_by_role("button", name="Flagged").click()
    assert tab.inner_text(".empty") == "No segment matches."


@pytest.mark.browser
def test_selecting_a_segment_shows_its_path_matches_and_terms(show, manual):
    tab = show(manual)
    tab.click("#segment-9")
    assert tab.locator(".arc.path text").all_text_contents() == ["gasket", "nozzle"]
    assert tab.locator(".arc.other").count() == 1
    assert numbers(tab, ".row.linked") == ["2", "7", "9"]
    assert (tab.inner_text(".match del"), tab.inner_text(".match ins")) == ("old", "new")
    assert tab.inner_text(".terms dd") == "Dichtung"


@pytest.mark.browser
def test_the_keyboard_reaches_everything(show, manual):
    tab = show(manual)
    keys = [("ArrowDown", 1), ("End", 12), ("k", 11), ("ArrowUp", 10), ("c", 9), ("b", 10), ("n", 5)]
    for key, number in keys:
        tab.keyboard.press(key)
        assert numbers(tab, SELECTED) == [str(number)], key
    tab.keyboard.type("/twice\nc")
    assert numbers(tab, SELECTED) == ["9"] and tab.input_value(".search") == ""


@pytest.mark.browser
def test_each_side_has_its_own_language_and_direction(show):
    trace = Trace(examples=(Example("古いパッキンを洗う。", "اغسل الحشية القديمة.", 80),))
    tab = show([drafted("新しいパッキンを洗う。", "R2 اغسل الحشية", trace=trace)], languages=("ja", "ar"))
    shown = tab.locator(".row .text").evaluate_all(
        "all => all.map(e => [e.lang, getComputedStyle(e).direction])"
    )
    assert shown == [["ja", "ltr"], ["ar", "rtl"]]
    assert (tab.inner_text(".match del"), tab.inner_text(".match ins")) == ("古い", "新しい")


@pytest.mark.browser
def test_a_long_report_makes_only_the_rows_near_the_window(show):
    tab = show([drafted(text) for text in steps(10_000)])
    tab.keyboard.press("End")
    assert numbers(tab, SELECTED) == ["10000"]
    assert 0 < tab.locator(SELECTED).bounding_box()["y"] < 860
    tab.eval_on_selector(".grid", "grid => grid.scrollTop = grid.scrollHeight / 2")
    tab.wait_for_selector("#segment-5000")
    assert tab.locator(".row").count() < 500


@pytest.mark.browser
def test_a_narrow_dark_window_needs_no_sideways_scrolling(show, manual, tab):
    tab.set_viewport_size({"width": 360, "height": 740})
    tab.emulate_media(color_scheme="dark")
    show([*manual, drafted("x" * 300, flags=("y" * 300,))])
    assert tab.locator("html, .grid, .detail").evaluate_all("all => all.map(e => e.scrollWidth)") == [360] * 3
    assert tab.eval_on_selector("html", "e => getComputedStyle(e).backgroundColor") != "rgb(255, 255, 255)"


@pytest.mark.browser
def test_each_file_of_a_job_can_be_chosen(show, manual):
    tab = show([], manual)
    assert tab.inner_text(".empty") == "This file has no segments."
    tab.get_by_label("File").select_option(index=1)
    assert len(numbers(tab)) == 12
