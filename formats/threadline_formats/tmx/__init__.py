"""Translation memories: TMX and Trados files as units, and TMX as a document."""

from threadline_formats.tmx.document import read

__all__ = ["read"]
