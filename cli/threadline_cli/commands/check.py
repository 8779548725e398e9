"""`threadline check`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import click

from threadline_cli.display import printable
from threadline_cli.options import PATH, GroupedCommand, shared


@click.command(
    "check", cls=GroupedCommand, short_help="Check a translation's codes, figures, terms and lengths."
)
@click.argument("files", nargs=-1, required=True, type=PATH)
@click.option("--glossary", "glossaries", multiple=True, type=PATH, metavar="FILE", help="Terms to check.")
@click.option(
    "--original", type=PATH, metavar="FILE", help="The source of a file that holds only its translation."
)
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
@shared("Languages", "Reading")
def command(files: tuple[Path, ...], original: Path | None, as_json: bool, **given: Any) -> None:
    """Check translated files. Exits with 1 if anything is found."""
    from threadline.files.check import check_file
    from threadline.settings import load_options
    from threadline_formats.text.segment import plain

    options = load_options(files, **given)
    reviewed = [(file, each) for file in files for each in check_file(file, options, original)]
    flagged = sum(bool(each.findings) for _, each in reviewed)
    findings = [
        {
            "file": str(file),
            "segment": each.segment.label,
            "check": finding.check,
            "message": finding.message,
            "source": plain(each.segment.source),
            "target": plain(each.target),
        }
        for file, each in reviewed
        for finding in each.findings
    ]
    if as_json:
        click.echo(
            json.dumps(
                {"segments": len(reviewed), "flagged": flagged, "findings": findings},
                ensure_ascii=False,
                indent=2,
            )
        )
    else:
        for finding in findings:
            click.echo(printable("{file}: {segment}: {check}: {message}".format_map(finding)))
        click.echo(f"{flagged:,} of {len(reviewed):,} segments flagged.")
    if findings:
        raise SystemExit(1)
