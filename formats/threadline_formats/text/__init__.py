"""Text with inline codes: segments, codes, scripts, words, sentences and languages."""
