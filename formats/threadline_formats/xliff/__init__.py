"""XLIFF 1.0 to 2.2 and the CAT tools' dialects, edited in place."""
