"""Suggestions for CAT tools, from the documents that they have open."""
