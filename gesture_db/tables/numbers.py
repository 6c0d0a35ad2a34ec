"""Numbers as people type them: decimal commas, grouped digits, typographic minus signs."""

from __future__ import annotations

import re
from collections.abc import Iterable

# Ways of writing that a reading is lost.
LOST = (
    "",
    "NaN",
    "nan",
    "NAN",
    "-nan",
    "NA",
    "na",
    "N/A",
    "n/a",
    "#N/A",
    "NULL",
    "null",
    "None",
    "-",
    "–",
    "?",
)

_OTHER = {".": ",", ",": "."}
_PLAIN = {mark: re.compile(rf"[+-]?(\d+[{mark}]?\d*|[{mark}]\d+)([eE][+-]?\d+)?") for mark in _OTHER}
_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}([{other}\s'’]\d{{3}})+([{mark}]\d*)?")
    for mark, other in _OTHER.items()
}
_SWITCHES = {"true": 1.0, "false": 0.0}


def readings(cell: str) -> dict[str, float]:
    """The cell's value under each decimal mark that makes it a number. `1,234` has two."""
    cell = cell.strip().replace("−", "-").removeprefix("'")
    if cell in LOST or cell.lower() in _SWITCHES:
        return dict.fromkeys(_OTHER, _SWITCHES.get(cell.lower(), float("nan")))
    return {
        mark: float(re.sub(rf"[{other}\s'’]", "", cell).replace(",", "."))
        for mark, other in _OTHER.items()
        if _PLAIN[mark].fullmatch(cell) or _GROUPED[mark].fullmatch(cell)
    }


def proven_marks(cells: Iterable[dict[str, float]]) -> set[str]:
    """The decimal marks without which some cell would be no number."""
    return {mark for cell in cells if len(cell) == 1 for mark in cell}
