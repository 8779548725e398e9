"""Reads a Chat Completions reply: its text, how it ended and what it cost."""

from __future__ import annotations

import re
import zlib
from typing import Any

from threadline.models import tokens
from threadline.models.errors import FILTERED, CutOffError, TooLongError, TransientError, UnusableError
from threadline.usage import Usage

_FINISHED = {"", "stop", "eos", "end_turn", "stop_sequence"}
_CUT_OFF = {"length", "max_tokens"}
_REFUSED = {"content_filter", "refusal"}
_NUMBERED = re.compile(r"\s*\[\d+\]")
# Prose compresses to about half its size, and a loop to far less than this share.
_LOOP_BYTES, _LOOP_SHARE = 2000, 0.15


def usage_of(reply: dict[str, Any], prompt: str) -> Usage:
    """Returns what the request cost, by estimate where the service does not say."""
    if not isinstance(_part(reply, "choices", 0), dict):
        return Usage()
    read, written = _count(reply, "prompt_tokens"), _count(reply, "completion_tokens")
    # Gemini charges for reasoning, but shows it only in the total.
    hidden = max(0, _count(reply, "total_tokens") - read - written) if read else 0
    return Usage(
        requests=1,
        prompt_tokens=read or tokens.estimate(prompt),
        cached_tokens=_cached(reply),
        output_tokens=written + hidden or tokens.estimate(_text(reply)),
        reasoning_tokens=_count(reply, "completion_tokens_details", "reasoning_tokens") or hidden,
    )


def text_of(reply: dict[str, Any], prompt: str, expected_tokens: int) -> str:
    """Returns the text of a whole reply to the whole prompt, and raises for any other."""
    choice = _part(reply, "choices", 0)
    if not isinstance(choice, dict):
        raise TransientError("the reply has no choices")
    # Gemini adds a detail, as in "content_filter: PROHIBITED_CONTENT".
    finish = str(choice.get("finish_reason") or "").partition(":")[0].strip().lower()
    if finish in _CUT_OFF:
        raise CutOffError(is_runaway=_is_runaway(reply, expected_tokens))
    if finish in _REFUSED or _part(choice, "message", "refusal"):
        raise UnusableError(FILTERED)
    if finish not in _FINISHED:
        raise TransientError(f"the reply ended with '{choice['finish_reason']}'")
    read = _count(reply, "prompt_tokens")
    if read and read + _cached(reply) < tokens.at_least(prompt):
        raise TooLongError("the server cut the prompt; see --context-window")
    return _text(reply)


def _is_runaway(reply: dict[str, Any], expected_tokens: int) -> bool:
    """Returns whether the model went round in a loop, or answered and then went on and on."""
    text, message = _text(reply), _part(reply, "choices", 0, "message")
    if _NUMBERED.match(text) and tokens.estimate(text) > 6 * expected_tokens + 200:
        return True
    written = text or str(_part(message, "reasoning") or _part(message, "reasoning_content") or "")
    end = written.encode(errors="replace")[-_LOOP_BYTES:]
    return len(zlib.compress(end)) < _LOOP_SHARE * len(end)


def _text(reply: dict[str, Any]) -> str:
    content = _part(reply, "choices", 0, "message", "content")
    if isinstance(content, list):
        return "".join(str(_part(piece, "text") or "") for piece in content)
    return content if isinstance(content, str) else ""


def _cached(reply: dict[str, Any]) -> int:
    return _count(reply, "prompt_tokens_details", "cached_tokens") or _count(reply, "prompt_cache_hit_tokens")


def _count(reply: dict[str, Any], *path: str) -> int:
    value = _part(reply, "usage", *path)
    return value if isinstance(value, int) else 0


def _part(value: Any, *path: str | int) -> Any:
    for step in path:
        try:
            value = value[step]
        except (LookupError, TypeError):
            return None
    return value
