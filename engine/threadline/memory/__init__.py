"""Translation memories and glossaries: what they hold for a segment."""
