"""OPUS-CAT's HTTP protocol, which its plugins for Trados and memoQ speak, and Wordfast can.

Paths are in lower case, as the guard hands them on. Arguments are in the query, also on POST.
"""

from typing import Annotated

from fastapi import APIRouter, BackgroundTasks, Body, Depends, Query

from threadline.events import Caution
from threadline_formats.errors import ThreadlineError
from threadline_plugin.cat import tool_tags
from threadline_plugin.cat.locator import Finder
from threadline_plugin.cat.prefetch import AHEAD
from threadline_plugin.cat.projects import LanguagePair
from threadline_plugin.errors import OPUS_CAT_PREFIX
from threadline_plugin.protocols.languages import language_pair, offered_languages


async def _pair(
    source: Annotated[str, Query(alias="srcLangCode")], target: Annotated[str, Query(alias="trgLangCode")]
) -> LanguagePair:
    return language_pair(source, target)


async def _project_name(tag: Annotated[str, Query(alias="modelTag")] = "") -> str:
    """The user picks a project where OPUS-CAT offers models. memoQ sends two quotes for none."""
    return tag.strip('"')


Languages = Annotated[LanguagePair, Depends(_pair)]
ProjectName = Annotated[str, Depends(_project_name)]


def router(finder: Finder) -> APIRouter:
    routes = APIRouter(prefix=OPUS_CAT_PREFIX, tags=["OPUS-CAT"])

    @routes.get("/translatejson")
    @routes.post("/translatepost")
    def translate(
        text: Annotated[str, Query(alias="input")], pair: Languages, project: ProjectName
    ) -> dict[str, str]:
        return {"translation": finder.translate([tool_tags.read(text, tool_tags.OPUS_CAT)], pair, project)[0]}

    @routes.post("/preorderbatch")
    def pre_order(
        texts: Annotated[list[str], Body()], pair: Languages, project: ProjectName, later: BackgroundTasks
    ) -> None:
        def prepare() -> None:
            try:
                finder.prepare(
                    [tool_tags.read(text, tool_tags.OPUS_CAT) for text in texts[:AHEAD]], pair, project
                )
            except ThreadlineError as error:
                finder.open_documents.engine.emit(Caution(f"Not translated ahead: {error}"))

        later.add_task(prepare)

    @routes.get("/listsupportedlanguagepairs")
    def language_pairs() -> list[str]:
        codes = offered_languages(finder)
        return [f"{source}-{target}" for source in codes for target in codes if source != target]

    @routes.get("/getlanguagepairmodeltags")
    def project_names() -> list[str]:
        return sorted({file.project_name for file in finder.library.files.values()})

    @routes.get("/checkmodelstatus")
    def status() -> str:
        return f"Threadline is ready. {finder.open_documents.engine.model.destination}"

    @routes.post("/customize", include_in_schema=False)
    def fine_tune() -> None:
        raise ThreadlineError("Threadline needs no fine-tuning. Give it your memory with --tm")

    return routes
