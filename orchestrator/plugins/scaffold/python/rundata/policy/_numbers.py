"""Reads numbers as Go does, so that an option means the same in both languages.

Each function returns None for a text that it cannot read.
"""

import math
import re

_HEX_FLOAT = re.compile(
    r"[+-]?0x(_?{0})?(\.({0})?)?p[+-]?[0-9](_?[0-9])*".format("[0-9a-f](_?[0-9a-f])*"),
    re.IGNORECASE,
)
_SECOND = 10**9
_NANOSECONDS = {
    "ns": 1,
    "us": 10**3,
    "\N{MICRO SIGN}s": 10**3,
    "\N{GREEK SMALL LETTER MU}s": 10**3,
    "ms": 10**6,
    "s": _SECOND,
    "m": 60 * _SECOND,
    "h": 3600 * _SECOND,
}
_TERM = re.compile(rf"(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?({'|'.join(_NANOSECONDS)})")
_DURATION = re.compile(rf"[+-]?({_TERM.pattern})+")


def parse_int(text: str) -> int | None:
    return int(text) if re.fullmatch(r"[+-]?[0-9]+", text) else None


def parse_finite(text: str) -> float | None:
    try:
        if _HEX_FLOAT.fullmatch(text):
            return float.fromhex(text.replace("_", ""))
        value = float(text)
    except (ValueError, OverflowError):
        return None
    return value if text.isascii() and math.isfinite(value) else None


def parse_duration(text: str) -> float | None:
    """Return the seconds of a text such as 1m30.5s, cut to whole nanoseconds."""
    if not _DURATION.fullmatch(text):
        return None
    total = 0
    for whole, fraction, unit in _TERM.findall(text):
        size, digits = _NANOSECONDS[unit], fraction
        while int(digits or 0) > 2**63:  # Go reads as many as fit in 64 bits.
            digits = digits[:-1]
        total += int(whole or 0) * size
        total += int(int(digits or 0) * (size / 10 ** len(digits)))
    if total >= 2**63:
        return None
    seconds = total // _SECOND + total % _SECOND / _SECOND
    return -seconds if text.startswith("-") and total else seconds
