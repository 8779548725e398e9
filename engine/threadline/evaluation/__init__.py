"""Compares methods on a bilingual file whose translations are hidden."""
