"""Keeping a spreadsheet from running a CSV cell's text as a formula."""

import re

# A lone sign and a signed number are harmless. Text that already looks escaped is escaped again.
_RUNS = re.compile(r"'*(?![+-]\d+(\.\d+)?\Z)[=+\-@\t\r].", re.DOTALL)


def escaped(text: str) -> str:
    return f"'{text}" if _RUNS.match(text) else text


def unescaped(text: str) -> str:
    return text[1:] if text.startswith("'") and _RUNS.match(text) else text
