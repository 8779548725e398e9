"""Threadline's own API, for a tool that can send its whole document."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends
from fastapi.security import HTTPBearer
from pydantic import BaseModel, Field

from threadline.interface import key_of
from threadline.results import Example, Outcome, Reason
from threadline_formats.errors import ThreadlineError
from threadline_formats.text.segment import Segment, Status, plain
from threadline_plugin.cat import projects, tool_tags
from threadline_plugin.cat.open_documents import MOST_SEGMENTS, DocumentSpec, OpenDocuments
from threadline_plugin.cat.prefetch import LiveDocument
from threadline_plugin.errors import NotOpenError
from threadline_plugin.protocols.languages import language_pair


class SegmentText(BaseModel):
    source: str = Field(description="Tags are written as <g0>, </g0> and <x1/>, under any name.")
    target: str | None = Field(None, description="A translation that a person has confirmed.")
    label: str = Field("", description="What the tool calls the segment; notes use it.")


class NewDocument(BaseModel):
    project: str = Field(min_length=1, description="Documents of different projects share nothing.")
    name: str
    source_language: str | None = None
    target_language: str
    segments: list[SegmentText] = Field(max_length=MOST_SEGMENTS)
    folder: Path | None = Field(None, description="The project's folder, whose threadline.toml applies.")
    memories: list[Path] = Field([], description="Files or folders on the server's machine.")
    glossaries: list[Path] = []


class OpenedReply(BaseModel):
    id: str


class SuggestionReply(BaseModel):
    translation: str
    outcome: Outcome
    percent: int | None
    flags: list[str]
    note: str


class Confirmation(BaseModel):
    target: str


class Confirmed(BaseModel):
    dropped: list[int] = Field(description="The positions of the drafts that this outdated.")


class ContextSegment(BaseModel):
    position: int
    source: str
    reason: Reason
    words: list[str]
    translated: bool


class Explanation(BaseModel):
    """What was sent with the segment's current draft; empty while it has none."""

    outcome: Outcome
    note: str
    context: list[ContextSegment]
    passage: tuple[int, int] | None
    examples: list[Example]
    glossary: dict[str, str]
    terms: dict[str, str]


def router(open_documents: OpenDocuments, has_documents: bool) -> APIRouter:
    """Returns the API's routes. If the user named documents, `--tm` and `--glossary` serve only those."""
    # The guard checks the token; this only declares it in the OpenAPI description.
    routes = APIRouter(
        prefix="/api", tags=["Threadline"], dependencies=[Depends(HTTPBearer(auto_error=False))]
    )
    settings = (
        {**open_documents.settings, "memories": None, "glossaries": None}
        if has_documents
        else open_documents.settings
    )

    def segment_at(id: str, position: int) -> tuple[LiveDocument, tool_tags.Tagged, float]:
        opening, deadline = open_documents.documents.get(id), open_documents.deadline()
        if not 0 <= position < len(opening.document.tagged):
            raise NotOpenError(f"The document has no segment at {position}")
        return opening.wait(deadline), opening.document.tagged[position], deadline

    Addressed = Annotated[tuple[LiveDocument, tool_tags.Tagged, float], Depends(segment_at)]

    @routes.post("/documents")
    def open_document(document: NewDocument) -> OpenedReply:
        """Opens a document, or brings an open one up to date. Nothing goes to the model yet."""
        options = projects.options_at(document.folder, settings)
        options = replace(
            options,
            memories=(*options.memories, *document.memories),
            glossaries=(*options.glossaries, *document.glossaries),
        )
        project = projects.project(key_of("api", document.project), options)
        pair = language_pair(document.source_language, document.target_language)
        tagged = [tool_tags.read(each.source) for each in document.segments]
        segments = list(map(_segment, document.segments, tagged))
        name = str(Path(document.project, document.name))
        key = key_of(project.scope, document.name, pair)
        open_documents.documents.open(key, DocumentSpec(project, name, pair, segments, tagged)).wait(
            open_documents.deadline()
        )
        return OpenedReply(id=key)

    @routes.delete("/documents/{id}", status_code=204)
    def close_document(id: str) -> None:
        open_documents.documents.close(id)

    @routes.post("/documents/{id}/segments/{position}/suggest")
    def suggest(position: int, addressed: Addressed) -> SuggestionReply:
        """Positions count from 0. This moves the cursor, ahead of which the server translates."""
        live, text, deadline = addressed
        result = live.suggest(position, deadline)
        return SuggestionReply(
            translation=text.write(result.target or text.source),
            outcome=result.outcome,
            percent=result.percent,
            flags=list(result.flags),
            note=result.note,
        )

    @routes.post("/documents/{id}/segments/{position}/confirm")
    def confirm(position: int, confirmation: Confirmation, addressed: Addressed) -> Confirmed:
        """Takes a translation as the truth for all later context."""
        live, text, _ = addressed
        if not confirmation.target.strip():
            raise ThreadlineError("The translation is empty. To withdraw one, send the document again")
        return Confirmed(dropped=live.confirm(position, text.read_target(confirmation.target)))

    @routes.get("/documents/{id}/segments/{position}/explain")
    def explain(position: int, addressed: Addressed) -> Explanation:
        live = addressed[0]
        result = live.job.result(position)
        context = [
            ContextSegment(
                position=link.position,
                source=plain(live.segments[link.position].source),
                reason=link.reason,
                words=list(link.words),
                translated=link.translated,
            )
            for link in sorted(result.trace.context, key=lambda link: link.position)
        ]
        return Explanation(
            outcome=result.outcome,
            note=result.note,
            context=context,
            passage=result.trace.passage,
            examples=list(result.trace.examples),
            glossary=dict(result.trace.glossary),
            terms=dict(result.trace.hints),
        )

    return routes


def _segment(sent: SegmentText, text: tool_tags.Tagged) -> Segment:
    target = text.read_target(sent.target) if sent.target and sent.target.strip() else ()
    return Segment(text.source, target, Status.TRANSLATED if target else Status.OPEN, sent.label)
