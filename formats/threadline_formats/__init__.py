"""Files in, files out. This package knows no model."""
