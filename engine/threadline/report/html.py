"""The report: the review view and a job's data in one file that can load nothing else."""

from __future__ import annotations

import base64
import hashlib
import json
from collections.abc import Collection, Iterable
from html import escape
from importlib import resources
from pathlib import Path

from threadline.report.data import review_data
from threadline.results import JobResult
from threadline_formats.files import atomic_write

# Plain scripts that share one scope, since a single file cannot import modules.
VIEW_SCRIPTS = (
    *("dom.js", "text.js", "diff.js", "labels.js", "rows.js"),
    *("thread.js", "detail.js", "totals.js", "keys.js", "review.js"),
)
VIEW_STYLES = ("theme.css", "review.css", "detail.css")
POLICY = (
    "default-src 'none'; img-src data:; base-uri 'none'; form-action 'none';"
    " require-trusted-types-for 'script'"
)

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="data:,">
<style>{style}</style>
<body>
<noscript>This report needs JavaScript. Save it, and open it in a browser.</noscript>
<script type="application/json" id="data">{data}</script>
<script>{script}</script>
</body>
</html>
"""


def joined_assets(names: Iterable[str], package: str = "threadline.report") -> str:
    return "\n".join((resources.files(package) / "assets" / name).read_text("utf-8") for name in names)


def report_html(result: JobResult, corrected: Collection[int] = (), quotes_memory: bool = False) -> bytes:
    """Returns the report. It may be sent on, so by default it quotes no memory."""
    script, style = joined_assets((*VIEW_SCRIPTS, "report.js")), joined_assets(VIEW_STYLES)
    data = json.dumps(
        review_data(result, corrected, quotes_memory), ensure_ascii=False, separators=(",", ":")
    )
    return _PAGE.format(
        policy=f"{POLICY}; script-src {_allowed(script)}; style-src {_allowed(style)}",
        title=escape(f"{', '.join(dict.fromkeys(file.input.name for file in result.files))} · Review"),
        style=style,
        data=data.replace("<", "\\u003c"),  # so that no text can end the element
        script=script,
    ).encode(errors="replace")


def write_report(result: JobResult, path: Path, quotes_memory: bool = False) -> None:
    with atomic_write(path) as file:
        file.write(report_html(result, quotes_memory=quotes_memory))


def _allowed(inline: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(inline.encode()).digest()).decode()}'"
