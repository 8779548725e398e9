"""SRT, WebVTT, ASS/SSA, TTML and SBV, edited in place."""
