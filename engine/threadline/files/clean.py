"""Taking our notes out of a translated file."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from threadline.files.claims import Claim, rewriting, sweep_beside
from threadline.files.documents import file_completeness, read_options
from threadline.options import Options
from threadline_formats.document import read_document
from threadline_formats.errors import ThreadlineError


@dataclass(frozen=True)
class Cleaned:
    output: Path
    removed: int
    """How many notes were taken out."""
    warnings: list[str]


def clean_file(path: Path, output: Path | None, options: Options, in_place: bool = False) -> Cleaned:
    """Writes the file again without our notes."""
    if in_place and output:
        raise ThreadlineError("Give either -o or --in-place")
    if in_place:
        warnings: list[str] = []
        with rewriting(path, options.force, warnings) as place:
            document = read_document(path, read_options(options, None))
            removed = document.remove_notes()
            document.write(place, {}, None)
        return Cleaned(path, removed, warnings)
    document = read_document(path, read_options(options, None))
    output = output or path.with_stem(f"{path.stem}.clean")
    if output.suffix.lower() != path.suffix.lower():
        raise ThreadlineError(f"{output.name}: the cleaned file must end in {path.suffix} too")
    claim = Claim(output, "clean", [path], options.force)
    claim.check()
    sweep_beside([output])
    with claim.writing() as staging:
        removed = document.remove_notes()
        document.write(staging.path, {}, None)
        output, warnings = claim.commit(staging, file_completeness(path, document))
    return Cleaned(output, removed, warnings)
