"""The browser page, for people who would rather not use a terminal."""

from threadline_plugin.page.routes import router

__all__ = ["router"]
