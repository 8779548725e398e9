"""The Python API offers a job's events."""

import threadline
from tests.builders import manual, xliff


def test_a_listener_hears_the_destination_and_the_progress(tmp_path, model):
    heard = []
    threadline.translate_file(xliff(tmp_path / "a.xlf", manual(5)), on_event=heard.append, **model)
    progress = [event for event in heard if isinstance(event, threadline.Progress)]
    assert any(isinstance(event, threadline.Destination) for event in heard)
    assert (progress[0], progress[-1]) == (threadline.Progress(0, 5), threadline.Progress(5, 5))
    assert all(isinstance(event, threadline.Event) for event in heard)
