"""The page's addresses. The server's middleware guards everything under /page/api/."""

from __future__ import annotations

from fastapi import APIRouter

from threadline.options import Options


def router(options: Options) -> APIRouter:
    return APIRouter()
