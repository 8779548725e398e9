"""Translation memories: TMX and Trados files as units, and TMX as a document."""
