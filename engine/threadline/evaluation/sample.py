"""A document whose right translation is known."""

from __future__ import annotations

from dataclasses import dataclass, replace

from threadline.evaluation.metrics import ZeroPronoun
from threadline_formats.terms import Term
from threadline_formats.text.segment import Content, Segment


@dataclass(frozen=True)
class TestSegment:
    segment: Segment
    """Open, and with nothing that gives the reference away."""
    reference: Content
    zero_pronouns: tuple[ZeroPronoun, ...] = ()


@dataclass(frozen=True)
class Sample:
    name: str
    pairs: tuple[TestSegment, ...]
    terms: tuple[Term, ...] = ()
    """Its own glossary."""

    def swapped(self) -> Sample:
        """Returns it in the opposite direction, without pronoun labels and length limits."""
        pairs = tuple(
            TestSegment(replace(pair.segment, source=pair.reference, max_length=None), pair.segment.source)
            for pair in self.pairs
        )
        terms = tuple(Term(target, (term.source,)) for term in self.terms for target in term.targets)
        return Sample(self.name, pairs, terms)
