"""Word files, edited in place. A segment is a paragraph."""
