"""Checks, metrics and the report."""
