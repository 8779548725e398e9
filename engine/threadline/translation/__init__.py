"""Prompts, reply checks, the scheduler, the journal and notes."""
