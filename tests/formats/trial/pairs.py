"""A trial bilingual format that is not XML: a JSON list of [source, target, status]."""

import json

from threadline_formats.document import Document
from threadline_formats.errors import FormatError
from threadline_formats.files import read_bytes
from threadline_formats.staging import atomic_write
from threadline_formats.text.placeholders import protect, protect_like
from threadline_formats.text.segment import Origin, Segment, Status, content, plain


class Pairs(Document):
    source_language, target_language = "en", "fr"

    def __init__(self, path, options):
        try:
            self._rows = json.loads(read_bytes(path))
        except ValueError as error:
            raise FormatError(f"{path.name}: not JSON") from error
        self.segments = [
            Segment(text := protect((source,)), protect_like(content([target]), text), Status(status), str(n))
            for n, (source, target, status) in enumerate(self._rows, 1)
        ]

    def write(self, output, translations, language):
        for position, translation in translations.items():
            status = Status.TRANSLATED if translation.origin is Origin.PERSON else Status.DRAFT
            self._rows[position][1:] = plain(translation.target), status
        with atomic_write(output) as file:
            file.write(json.dumps(self._rows).encode())
