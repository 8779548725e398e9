"""The commands that take files: translate, check, clean and terms, and the rules for their outputs."""
