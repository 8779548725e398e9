"""What a job has spent at the model."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass
class Usage:
    """Counts requests and tokens. Prompt tokens include the cached ones, and output tokens the reasoning."""

    requests: int = 0
    prompt_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    reasoning_tokens: int = 0

    def add(self, other: Usage) -> None:
        for name, count in vars(other).items():
            setattr(self, name, getattr(self, name) + count)
