"""Chooses passages, context, examples and terms, and makes a Plan of them."""
