"""What every format must do, as an adapter and in each command.

An adapter's tests inherit `AdapterContract` and supply `build`.
"""

import json
import random
import re

import pytest

from benchmarks.simulator import MARK
from threadline_formats.document import TMX, XLIFF, ReadOptions, format_of, read_document
from threadline_formats.errors import FormatError
from threadline_formats.text.segment import Role, Status, Translation, codes, content, is_legal, plain, prose

OPTIONS = ReadOptions("en", "fr")
PAIR = ("--from", "en", "--to", "fr")
AWKWARD = 'a < b & "c" --> ]]> </source> <i>d</i> &amp; é中😀'


def shouted(text):
    return tuple(part.upper() if isinstance(part, str) else part for part in text)


def shuffled(text, rng):
    """A random legal reordering: siblings change places at every level, fixed ones keep their order."""

    def level(parts):
        items = []
        for part in parts:
            if isinstance(part, str):
                items += [[f" {word} "] for word in part.split()]
            elif part.role is Role.CLOSE:
                return mixed(items), part
            elif part.role is Role.OPEN:
                inside, end = level(parts)
                items.append([part, *inside, end])
            else:
                items.append([part])
        return mixed(items), None

    def mixed(items):
        def is_fixed(item):
            return any(code.fixed for code in codes(item))

        fixed = iter([item for item in items if is_fixed(item)])
        order = [next(fixed) if is_fixed(item) else item for item in rng.sample(items, len(items))]
        return [part for item in order for part in item]

    return content(level(iter(text))[0])


def letters(text):
    return "".join(prose(text).split())


def translated_texts(path):
    is_bilingual = format_of(path).is_bilingual
    return [each.target if is_bilingual else each.source for each in read_document(path, OPTIONS).segments]


class CommandContract:
    """Each command does for a format what its record says, or refuses before anything is spent."""

    @pytest.fixture
    def source(self, tmp_path):
        (tmp_path / "in").mkdir()
        return self.build(tmp_path / "in")

    @pytest.fixture
    def result(self, source, translate):
        assert translate(source, *PAIR).exit_code == 0
        return source.with_name(f"{source.stem}.fr{format_of(source).returned_as or source.suffix}")

    def assert_translated(self, source, result):
        pairs = zip(read_document(source, OPTIONS).segments, translated_texts(result), strict=True)
        due = [
            plain(text)
            for s, text in pairs
            if s.status is Status.OPEN and re.search(r"\w\w", prose(s.source))
        ]
        assert len(due) > 1
        assert [text for text in due if MARK not in text] == []

    def test_translate_check_and_clean(self, source, result, cli):
        self.assert_translated(source, result)
        original = () if format_of(source).is_bilingual else ("--original", source)
        checked = json.loads(cli("check", result, *PAIR, *original, "--json").stdout)
        assert checked["segments"] > 1
        ours = [each["check"] for each in checked["findings"] if MARK in each["target"] or not each["target"]]
        assert {"untranslated", "codes"}.isdisjoint(ours)
        assert cli("clean", result, "-o", clean := result.with_stem("clean"), "--force").exit_code == 0
        assert read_document(clean, OPTIONS).remove_notes() == 0
        assert translated_texts(clean) == translated_texts(result)

    def test_a_folder_gives_it_if_its_record_says_so(self, source, translate, tmp_path):
        done = translate(source.parent, "-o", tmp_path / "out", *PAIR)
        output = tmp_path / "out" / f"{source.stem}.fr{format_of(source).returned_as or source.suffix}"
        assert output.exists() == format_of(source).takes_from_folder(source), done.output

    def test_terms(self, source, cli, tmp_path):
        assert cli("terms", source, "-o", tmp_path / "terms.csv", *PAIR, "--untranslated").exit_code == 0
        assert (tmp_path / "terms.csv").read_text("utf-8-sig").startswith("en,fr")

    def test_a_draft_merges_back_or_is_refused(self, source, translate, cli, endpoint, tmp_path):
        done = translate(source, "-o", draft := tmp_path / "draft.xlf", *PAIR)
        if format_of(source).is_extracted:
            merged = tmp_path / f"merged{source.suffix}"
            assert (done.exit_code, cli("convert", draft, merged, "--original", source).exit_code) == (0, 0)
            self.assert_translated(source, merged)
            assert translate(source, "-o", tmp_path / "draft.tmx", *PAIR).exit_code == 0
            in_tmx, in_xliff = map(translated_texts, (tmp_path / "draft.tmx", draft))
            assert [plain(text).count(MARK) for text in in_tmx] == [
                plain(text).count(MARK) for text in in_xliff
            ]
        elif format_of(source) is XLIFF:
            self.assert_translated(source, draft)
        else:
            assert (done.exit_code, endpoint.requests) == (2, [])

    def test_convert_to_xliff_and_back(self, source, cli, translate, tmp_path):
        kind, done = format_of(source), cli("convert", source, xliff := tmp_path / "made.xlf", *PAIR)
        assert done.exit_code == (0 if kind.is_extracted or kind in (XLIFF, TMX) else 2)
        if kind.is_extracted:
            assert translate(xliff, "-o", filled := tmp_path / "filled.xlf").exit_code == 0
            merged = tmp_path / f"merged{source.suffix}"
            assert cli("convert", filled, merged, "--original", source).exit_code == 0
            self.assert_translated(source, merged)

    def test_a_memory_comes_from_align_or_convert(self, source, result, cli, tmp_path):
        kind, memory = format_of(source), tmp_path / "memory.tmx"
        aligned = cli("align", source, result, "-o", memory, *PAIR, "--min-confidence", 51)
        assert aligned.exit_code == (2 if kind.is_bilingual else 0)
        if kind is TMX:
            memory = result
        elif kind.is_bilingual:
            assert cli("convert", result, memory, "--drafts").exit_code == 0
        assert any(MARK in plain(text) for text in translated_texts(memory))


class AdapterContract(CommandContract):
    def build(self, folder):
        """Writes an English file with several open segments, some with codes, and gives its path."""
        raise NotImplementedError

    def written(self, tmp_path, make):
        """Pairs of what was written and what is read back, and the output's path."""
        path = self.build(tmp_path)
        document = read_document(path, OPTIONS)
        due = {n: make(s) for n, s in enumerate(document.segments) if s.status is Status.OPEN}
        assert len(due) > 1
        output = tmp_path / f"out{path.suffix}"
        document.write(output, due, "fr")
        again = translated_texts(output)
        assert len(again) == len(document.segments)
        return [(t.target, again[n]) for n, t in due.items()], output

    def test_writing_nothing_changes_no_segment(self, tmp_path):
        path = self.build(tmp_path)
        document, output = read_document(path, OPTIONS), tmp_path / f"out{path.suffix}"
        before = list(document.segments)
        document.write(output, {}, None)
        assert list(read_document(output, OPTIONS).segments) == before

    def test_a_translation_is_read_back_with_its_codes(self, tmp_path):
        pairs, _ = self.written(tmp_path, lambda segment: Translation(shouted(segment.source)))
        assert any(codes(sent) for sent, _ in pairs)
        for sent, back in pairs:
            assert letters(back) == letters(sent)
            assert [(c.role, c.kind) for c in codes(back)] == [(c.role, c.kind) for c in codes(sent)]

    def test_a_machine_translation_never_reads_back_as_a_persons(self, tmp_path):
        _, output = self.written(tmp_path, lambda segment: Translation(shouted(segment.source)))
        before = read_document(self.build(tmp_path), OPTIONS).segments
        for was, now in zip(before, read_document(output, OPTIONS).segments, strict=True):
            expected = (
                Status.DRAFT if format_of(output).is_bilingual and was.status is Status.OPEN else was.status
            )
            assert now.status is expected

    @pytest.mark.parametrize("seed", range(15))
    def test_any_legal_reordering_of_codes_keeps_all_the_text(self, tmp_path, seed):
        rng = random.Random(seed)

        def reorder(segment):
            target = shuffled(shouted(segment.source), rng)
            assert is_legal(segment.source, target)
            return Translation(target)

        for sent, back in self.written(tmp_path, reorder)[0]:
            assert letters(back) == letters(sent)

    def test_markup_in_a_translation_or_a_note_stays_text(self, tmp_path):
        def awkward(segment):
            return Translation(content((*segment.source, " ", AWKWARD)), note=AWKWARD, flags=(AWKWARD,))

        for _, back in self.written(tmp_path, awkward)[0]:
            assert self.as_shown(AWKWARD).replace(" ", "") in "".join(plain(back).split())

    def as_shown(self, text):
        """For a format without escapes: the look-alikes that it writes in place of markup."""
        return text

    def test_our_notes_can_be_removed_and_are_never_read_as_instructions(self, tmp_path):
        _, output = self.written(
            tmp_path, lambda s: Translation(shouted(s.source), note="path 1", flags=("odd",))
        )
        document, clean = read_document(output, OPTIONS), tmp_path / f"clean{output.suffix}"
        before = list(document.segments)
        assert not any("path 1" in note or "odd" in note for s in before for note in s.notes)
        assert (document.remove_notes() > 0) == format_of(output).has_notes
        document.write(clean, {}, None)
        cleaned = read_document(clean, OPTIONS)
        assert list(cleaned.segments) == before
        assert cleaned.remove_notes() == 0

    other_files = (b"", b"%PDF-1.7\n\xff\xfe\x00", b"Just some words.\n")
    """A format of which any text is a valid file lists fewer."""

    def test_another_kind_of_file_is_refused_by_name(self, tmp_path):
        path = tmp_path / f"wrong{self.build(tmp_path).suffix}"
        for data in self.other_files:
            path.write_bytes(data)
            with pytest.raises(FormatError, match="wrong"):
                read_document(path, OPTIONS)
