"""The translated file, written afresh from the upload for each download."""

from __future__ import annotations

import tempfile
import zipfile
from collections.abc import Collection
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from threadline.interface import Input, open_document, output_path, translations
from threadline.options import Options
from threadline.results import FileResult
from threadline_formats.text.segment import Origin, Translation
from threadline_plugin.page.realignment import carried_over


class Download(NamedTuple):
    name: str
    data: bytes
    warnings: list[str]


def translated_file(
    upload: Path, file: FileResult, corrected: Collection[int], options: Options, notes: str
) -> Download:
    document = open_document(upload, options, file.target_language).document
    written = translations(file.segments, notes)
    for position in corrected:
        result = file.segments[position]
        flags = () if notes == "none" else result.flags
        written[position] = Translation(result.target, Origin.PERSON, flags=flags, opens_passage=False)
    then, warnings = [each.segment for each in file.segments], list[str]()
    if [each.source for each in then] != [each.source for each in document.segments]:
        written, warnings = carried_over(written, then, document.segments, notes != "none")
    if notes == "none":
        document.remove_notes()
    name = output_path(Input(file.input), file.target_language, None, True).name
    with tempfile.TemporaryDirectory(dir=upload.parent) as scratch:
        output = Path(scratch, upload.name).with_suffix(Path(name).suffix.lower())
        document.write(output, dict(sorted(written.items())), file.target_language)
        made = {
            name + path.name.removeprefix(output.name): path.read_bytes() for path in output.parent.iterdir()
        }
    if len(made) == 1:
        return Download(name, made[name], [*warnings, *document.warnings])
    return Download(f"{name}.zip", _zipped(made), [*warnings, *document.warnings])


def _zipped(files: dict[str, bytes]) -> bytes:
    """Returns one archive, for formats whose notes go in a file beside them."""
    buffer = BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in sorted(files.items()):
            archive.writestr(name, data)
    return buffer.getvalue()
