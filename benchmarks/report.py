"""Times the review report on a long generated document, in headless Chromium.

python -m benchmarks.report [SEGMENTS]
"""

import os
import random
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING
from xml.sax.saxutils import escape

from benchmarks.simulator import Simulator
from threadline import translate_file
from threadline.report import write_report

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Page

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
_PARTS = "gasket impeller flange spindle nozzle manifold bracket solenoid bearing coupling damper piston"
_VERBS = "Inspect Tighten Rinse Replace Align Lubricate"
# From the key or the input to the end of the next frame.
_TIMED = """async ([selector, type, value]) => {
  const element = document.querySelector(selector), start = performance.now();
  if (type === "input") element.value = value;
  element.dispatchEvent(new KeyboardEvent(type, { key: value, bubbles: true }));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - start;
}"""


@contextmanager
def chromium() -> Iterator["Browser"]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)


def steps(count: int) -> list[str]:
    rng, parts, verbs = random.Random(0), _PARTS.split(), _VERBS.split()
    return [
        f"{rng.choice(verbs)} the {rng.choice(parts)} behind the {rng.choice(parts)} after {hours} hours."
        for hours in range(2, count + 2)
    ]


def xliff(units: list[str], source: str = "en", target: str = "de") -> str:
    """Each unit is the inside of a `trans-unit`."""
    body = "".join(f'<trans-unit id="{n}">{unit}</trans-unit>' for n, unit in enumerate(units, 1))
    return (
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2"><file original="manual"'
        f' datatype="plaintext" source-language="{source}" target-language="{target}">'
        f"<body>{body}</body></file></xliff>"
    )


def open_units(texts: list[str]) -> list[str]:
    return [f"<source>{escape(text)}</source>" for text in texts]


def _time_browser(page: "Page", report: Path) -> None:
    started = time.perf_counter()
    page.goto(report.as_uri())
    page.wait_for_selector("[aria-selected=true]")
    print(f"open to the first selected segment: {time.perf_counter() - started:.2f} s")
    actions = {
        "next segment": [(".grid", "keydown", "ArrowDown")] * 40,
        "jump to the end or the start": [(".grid", "keydown", key) for key in ("End", "Home")] * 5,
        "search": [(".search", "input", word) for word in _PARTS.split()],
    }
    for name, events in actions.items():
        times = [page.evaluate(_TIMED, list(event)) for event in events]
        print(f"{name}: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms")


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as folder, Simulator() as simulator, chromium() as browser:
        os.environ["THREADLINE_CACHE_DIR"] = folder
        document, report = Path(folder, "manual.xlf"), Path(folder, "report.html")
        document.write_text(xliff(open_units(steps(count))), "utf-8")
        result = translate_file(document, model="simulated", base_url=simulator.url)
        started = time.perf_counter()
        write_report(result, report)
        seconds, megabytes = time.perf_counter() - started, report.stat().st_size / 1e6
        print(f"{count:,} segments: written in {seconds:.2f} s, {megabytes:.1f} MB")
        _time_browser(browser.new_page(viewport={"width": 1400, "height": 900}), report)


if __name__ == "__main__":
    main(int("".join(sys.argv[1:2]) or 10_000))
