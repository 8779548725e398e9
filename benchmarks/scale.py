"""Whole jobs with an instant model, at the usual size and ten times it: python -m benchmarks.scale"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.documents import sentences, write_docx, write_srt, write_xliff
from benchmarks.simulator import Simulator

MOST_SECONDS, MOST_MB = 30, 1024
SENTENCES_A_PAGE = 30
THROUGH_PYTHON = (
    "import sys, threadline; threadline.translate_file(*sys.argv[1:3], model='m', base_url=sys.argv[3])"
)


def measure(title: str, words: list[object], cache: Path) -> bool:
    started = time.perf_counter()
    environment = os.environ | {"THREADLINE_CACHE_DIR": str(cache)}
    job = subprocess.Popen(
        [sys.executable, *map(str, words)],
        env=environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(job.pid, 0)
    seconds, megabytes = time.perf_counter() - started, usage.ru_maxrss / 1024
    failure = "  FAILED" if os.waitstatus_to_exitcode(status) not in (0, int("check" in words)) else ""
    print(
        f"{title:44}{seconds:7.2f} s{usage.ru_utime + usage.ru_stime:7.2f} s CPU{megabytes:6.0f} MB{failure}",
        flush=True,
    )
    return not failure and seconds < MOST_SECONDS and megabytes < MOST_MB


def main() -> bool:
    with tempfile.TemporaryDirectory() as scratch, Simulator() as model:
        folder, command = Path(scratch), ["-m", "threadline_cli"]
        held = [measure("--help", [*command, "--help"], folder)]
        options = ["--from", "en", "--to", "de", "--model", "m", "--base-url", model.url]
        for scale in (1, 10):
            xliff = write_xliff(folder / f"{5000 * scale}-segments.xlf", sentences(5000 * scale))
            manual = write_docx(
                folder / f"{50 * scale}-pages.docx", sentences(50 * scale * SENTENCES_A_PAGE), 2
            )
            film = write_srt(folder / f"{scale}-films.srt", sentences(800 * scale))
            done, cache = xliff.with_suffix(".de.xlf"), folder / f"cache{scale}"
            runs = {
                f"translate {xliff.name} --dry-run": ["translate", xliff, *options, "--dry-run"],
                **{f"translate {file.name}": ["translate", file, *options] for file in (xliff, manual, film)},
                f"translate {xliff.name}, again": ["translate", xliff, *options],
                f"terms {manual.name}": ["terms", manual, *options],
                f"check {done.name}": ["check", done],
                f"clean {done.name}": ["clean", done],
            }
            held += [measure(title, [*command, *words], cache) for title, words in runs.items()]
            script = ["-c", THROUGH_PYTHON, xliff, folder / f"python{scale}.xlf", model.url]
            held.append(measure(f"translate_file({xliff.name})", [*script], folder / f"python{scale}"))
            model.requests.clear()
    return all(held)


if __name__ == "__main__":
    sys.exit(not main())
