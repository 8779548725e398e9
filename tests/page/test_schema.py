from pathlib import Path

import pytest

from threadline.results import Band, Example, FileResult, Link, Outcome, Reason, SegmentResult, Totals, Trace
from threadline.usage import Usage
from threadline_formats.text.segment import Code, Kind, Role, Segment, Status
from threadline_plugin.page.job_folder import JobFolder
from threadline_plugin.page.schema import VERSION, Choices, JobState, StoredUpload, stored_totals


def test_every_stored_field_comes_back(tmp_path):
    code = Code(3, Role.SINGLE, "placeholder", "%s", fixed=True)
    segment = Segment(
        source=("Open ", code),
        status=Status.DRAFT,
        label="12b",
        kind=Kind.CUE,
        starts_section=True,
        continues=True,
        notes=("A door",),
        max_length=40,
        seconds=1.5,
        languages=("en", "fr"),
    )
    trace = Trace(
        passage=(0, 1),
        context=(Link(-1, Reason.TERM, ("door",), translated=False),),
        examples=(Example("Open", "Ouvrir", 80),),
        glossary=(("open", "ouvrir"),),
        hints=(("door", "porte"),),
        summary="Doors.",
        repeats=0,
    )
    full = SegmentResult(segment, Outcome.REPAIRED, (code, " !"), 80, ("Odd",), trace, "Note", "Why", True)
    segments = [SegmentResult(Segment(("Bare",)), Outcome.OPEN), full]
    file = FileResult(Path("a.xlf"), None, "en", "de", segments, ["A warning"])
    totals = Totals(resumed=6, usage=Usage(1, 2, 3, 4, 5), seconds=7.5, cost=0.25)
    totals.bands["new"] = Band(8, 9)
    folder, uploads = JobFolder(tmp_path), [StoredUpload("document", "a.xlf", "upload-0.xlf")]
    folder.save_state(JobState(VERSION, Choices(), uploads, spent=stored_totals(totals)))
    folder.save_result(file, "Out of credit")
    result = folder.result()
    assert (result.files, result.figures, result.stopped) == ([file], totals, "Out of credit")


@pytest.mark.parametrize(
    ("kind", "stored"),
    [
        (Role, "open close single"),
        (Status, "open draft translated protected"),
        (Kind, "text heading cue"),
        (Outcome, "open kept copied previous exact repeat repaired machine"),
        (Reason, "path before term window similar attention"),
    ],
)
def test_the_values_that_jobs_have_stored_still_exist(kind, stored):
    assert set(stored.split()) <= {member.value for member in kind}
