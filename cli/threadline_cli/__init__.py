"""Commands, progress and messages. No logic."""
