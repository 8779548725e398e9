"""LibreTranslate's protocol, as Weblate calls it."""

from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from threadline_formats.text import languages
from threadline_plugin.cat import tool_tags
from threadline_plugin.cat.locator import Finder
from threadline_plugin.protocols.languages import language_pair, offered_languages

MOST_STRINGS = 100
_VARIANTS = ("pt-BR", "zh-Hans", "zh-Hant")


class TranslateBody(BaseModel):
    q: str | Annotated[list[str], Field(max_length=MOST_STRINGS)]
    source: str = "auto"
    target: str
    api_key: str | None = Field(None, description="The name of a watched project, to search only that.")


def router(finder: Finder) -> APIRouter:
    routes = APIRouter(tags=["LibreTranslate"])

    @routes.get("/languages")
    def list_languages() -> list[dict[str, Any]]:
        codes = [*offered_languages(finder), *_VARIANTS]
        return [{"code": code, "name": languages.name(code), "targets": codes} for code in codes]

    @routes.post("/translate")
    def translate(batch: TranslateBody) -> dict[str, str | list[str]]:
        texts = [tool_tags.read(text) for text in ([batch.q] if isinstance(batch.q, str) else batch.q)]
        targets = finder.translate(texts, language_pair(batch.source, batch.target), batch.api_key or "")
        return {"translatedText": targets[0] if isinstance(batch.q, str) else targets}

    return routes
