"""What the cache holds, and clearing it."""

from __future__ import annotations

import shutil
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from threadline.cache.folders import cache_folder
from threadline.cache.store import Holding, Store, key_of, storable
from threadline_formats.errors import ThreadlineError

# Folders that hold clients' text: memory indexes, and the memories out of packages.
_PRIVATE = ("memories", "packages")
_MODELS = "models"


@dataclass(frozen=True)
class Contents:
    folder: Path
    journal: list[Holding]
    sizes: dict[str, int]
    """The bytes in each folder."""


def contents() -> Contents:
    folder = cache_folder()
    with closing(Store(folder)) as store:
        holdings = store.holdings()
    files = {name: [f for f in (folder / name).rglob("*") if f.is_file()] for name in (*_PRIVATE, _MODELS)}
    return Contents(
        folder, holdings, {name: sum(f.stat().st_size for f in held) for name, held in files.items() if held}
    )


def package_folder(document: str) -> Path:
    return cache_folder() / "packages" / key_of(document)


def clear(place: Path | None = None, models: bool = False) -> int:
    """Removes what is held of a document, a memory or all in a folder; or else all clients' text.

    Returns the number of journal entries.
    """
    folder = cache_folder()
    with closing(Store(folder)) as store:
        if place is None:
            removed, held = store.clear(), [folder / each for each in _PRIVATE]
        else:
            from threadline.memory.index_cache import indexes_of

            place = place.resolve()
            inside = [d for d in store.documents() if Path(d.name).is_relative_to(storable(str(place)))]
            removed = store.clear([document.id for document in inside])
            names = {str(place), *(document.name for document in inside), *map(str, place.rglob("*"))}
            packages = [package_folder(name).resolve() for name in names]
            held = [*indexes_of([place, *filter(Path.exists, packages)], folder), *packages]
    if models:
        held.append(folder / _MODELS)
    try:
        for each in filter(Path.exists, held):
            shutil.rmtree(each)
    except OSError as error:
        raise ThreadlineError(
            f"{error.filename} cannot be removed. Stop other Threadline jobs first"
        ) from error
    return removed
