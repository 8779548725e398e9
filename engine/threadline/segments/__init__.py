"""Segments as the model sees them, and what is known of each before any request."""
