import pytest

from benchmarks.report import open_units, xliff
from tests.page.client import LONG, SAMPLES, hold_after

pytestmark = pytest.mark.browser

DROP = """(zone, files) => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
  zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()


def downloaded(tab, choice):
    press(tab, "Download")
    with tab.expect_download() as download:
        tab.get_by_role("button", name=choice).click()
    return download.value.suggested_filename, download.value.path().read_text("utf-8")


@pytest.fixture
def editing(client, tab):
    """The review of a small job, with its first segment, which has codes, open for correction."""
    job = client.translated()
    tab.goto(client.server.page)
    tab.get_by_role("link", name="manual.xlf").click()
    tab.wait_for_selector(".review")
    tab.keyboard.press("Enter")
    return job


def test_a_job_from_the_drop_to_the_download(client, tab):
    tab.goto(client.server.page)
    files = [
        [name, (SAMPLES / name).read_text("utf-8")] for name in ("memory.tmx", "manual.xlf", "glossary.csv")
    ]
    tab.locator(".zone.document").evaluate(DROP, files)
    assert "token" not in tab.url
    press(tab, "Estimate")
    assert "a server on this machine" in tab.inner_text(".destination")
    assert "memory.tmx · glossary.csv" in tab.inner_text(".lead")
    press(tab, "Check terms first")
    tab.get_by_label("Translation of seal").fill("joint")
    with tab.expect_response("**/terms"):
        tab.keyboard.press("Tab")
    tab.reload()
    assert tab.get_by_label("Translation of seal").input_value() == "joint"
    press(tab, "Translate")
    assert '"seal" should be "joint"' in tab.inner_text(".grid")
    name, text = downloaded(tab, "With all notes")
    assert name == "manual.fr.xlf" and "Threadline" in text
    assert downloaded(tab, "Review report")[0] == "manual.fr.html"


def test_a_job_runs_on_through_a_reload_and_can_be_stopped_and_resumed(serve, endpoint, tab):
    release = hold_after(endpoint, 3)
    with serve(concurrency=1, passage_size=5) as client:
        tab.goto(client.server.page)
        tab.set_input_files("[name=document]", {"name": "a.xlf", "mimeType": "", "buffer": LONG.encode()})
        press(tab, "Estimate")
        press(tab, "Translate")
        tab.wait_for_selector("progress[value]:not([value='0'])")
        tab.reload()
        press(tab, "Stop")
        release.set()
        tab.wait_for_selector(".filter.open")
        press(tab, "Resume")
        tab.wait_for_selector(".review:not(:has(.filter.open))")
    assert len(endpoint.lines) == 40


def test_a_lost_code_is_refused_and_can_be_put_back_by_keyboard(editing, client, tab):
    tab.keyboard.press("Control+a")
    tab.keyboard.type("30 s <warten> & \n")
    assert "each code of the source" in tab.inner_text(".target .failure:not(:empty)")
    for word in ("Start", " drücken.\n"):
        tab.keyboard.press("Control+,")
        tab.keyboard.type(word)
    tab.wait_for_selector("#segment-0 .badge.corrected")
    tab.reload()
    wanted = '30 s &lt;warten&gt; &amp; <g id="1" ctype="bold">Start</g> drücken.</target>'
    assert wanted in downloaded(tab, "Without notes")[1]
    press(tab, "Restore draft")
    tab.wait_for_selector("#segment-0 .badge.machine")
    assert "corrected" not in client.segments(editing)[0]


def test_leaving_a_row_saves_its_correction_and_escape_drops_one(editing, client, tab):
    tab.keyboard.type(" Fertig.")
    tab.click("#segment-2")
    tab.wait_for_selector("#segment-2[aria-selected=true]")
    tab.keyboard.type("\n Verworfen.")
    tab.keyboard.press("Escape")
    segments = client.segments(editing)
    assert segments[0]["target"][-1].endswith(". Fertig.")
    assert [segment.get("corrected") for segment in segments] == [True, None, None, None]


def test_a_correction_stays_in_its_box_while_the_server_is_away(editing, tab):
    tab.route("**/segments/*", lambda route: route.abort(), times=1)
    tab.keyboard.type(" Fertig.")
    tab.click(".home")
    assert "not running" in tab.inner_text(".target .failure:not(:empty)")
    tab.keyboard.press("Enter")
    assert tab.inner_text("#segment-0:has(.corrected) .target .text").endswith("Fertig.")


def test_a_hosted_model_without_a_key_says_what_to_do(client, tab):
    tab.goto(client.server.page)
    tab.set_input_files("[name=document]", SAMPLES / "manual.xlf")
    tab.select_option("[name=provider]", "openai")
    tab.get_by_label("Model name").fill("large")
    press(tab, "Estimate")
    assert "outside this machine" in tab.inner_text(".destination.remote")
    assert "set OPENAI_API_KEY" in tab.inner_text(".field:has([type=password])")
    press(tab, "Change files or model")
    assert "manual.xlf" in tab.inner_text(".zone.document")


def test_without_the_token_the_page_says_how_to_get_in(client, tab):
    tab.goto(client.server.url)
    assert "Open the address" in tab.inner_text(".failure")


def test_repeats_are_seen_to_follow_a_correction_and_to_go_back(client, tab):
    client.translated(("manual.xlf", xliff(open_units(["Close the lid."] * 3))))
    tab.goto(client.server.page)
    tab.get_by_role("link", name="manual.xlf").click()
    tab.wait_for_selector(".review")
    tab.keyboard.type("\n Fertig.\n")
    assert tab.inner_text("#segment-0:has(.corrected) .aside") == "Also applied to 2 repeats."
    assert tab.inner_text("#segment-2 .target").endswith("Fertig.")
    press(tab, "Restore draft")
    tab.wait_for_selector("#segment-0 .badge.machine")
    assert "Fertig" not in tab.inner_text(".grid") and "Also applied" not in tab.inner_text(".grid")


def test_an_estimate_left_open_does_not_remove_a_job_unasked_that_has_gone_further(client, tab):
    job = client.add()
    tab.goto(client.server.page)
    tab.get_by_role("link", name="manual.xlf").click()
    tab.wait_for_selector(".estimate")
    client.run(job)
    press(tab, "Change files or model")  # the browser dismisses the question
    tab.wait_for_selector(".zones")
    assert client.get(job).is_success
