"""A saved report quotes no memory unless asked."""

import json
from pathlib import Path

import pytest

from tests.builders import tmx, xliff
from threadline.report import report_html
from threadline.report.data import review_data
from threadline.results import Example, FileResult, JobResult, Outcome, SegmentResult, Totals, Trace
from threadline_formats.text.segment import Segment


@pytest.mark.parametrize("asked", [[], ["--report-matches"]])
def test_a_report_quotes_a_match_only_if_asked(tmp_path, translate, asked):
    memory = tmx(tmp_path / "m.tmx", [("Rinse the Zorblax jug with warm water today.", "Kanne spülen.")])
    document = xliff(tmp_path / "a.xlf", ["Rinse the glass jug with warm water today."])
    translate(document, "--tm", memory, "--report", tmp_path / "r.html", *asked)
    report = (tmp_path / "r.html").read_text("utf-8")
    assert ("Zorblax" in report, "Kanne" in report) == (bool(asked), bool(asked))


@pytest.mark.parametrize(
    "trace", [Trace(examples=(Example("Zorblax", "Zorblax"),)), Trace(hints=(("jug", "Zorblax"),))]
)
def test_examples_and_hints_are_in_the_live_view_but_not_in_a_download(trace):
    segment = SegmentResult(Segment(("The jug.",)), Outcome.MACHINE, ("Die Kanne.",), trace=trace)
    result = JobResult([FileResult(Path("a.xlf"), None, "en", "de", [segment])], Totals(), "")
    assert "Zorblax" in json.dumps(review_data(result)) and b"Zorblax" not in report_html(result, ())
