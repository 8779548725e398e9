"""Runs a Plan: prompts, requests, replies and recovery."""
