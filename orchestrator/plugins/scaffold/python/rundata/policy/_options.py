"""Reads the options that follow a policy's name, as in delay:wait=3s."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from ._decision import Setup
from ._numbers import parse_duration, parse_finite, parse_int

AUTO: Final = "auto"
"""The value of a time that the policy works out for itself."""

_TIME = "a time of 0 or more, such as 3, 2.5s or 500ms"


@dataclass(slots=True)
class Option:
    """A key that the policy takes."""

    name: str
    default: str = ""
    help: str = ""
    values: Sequence[str] = ()
    """The choices, or empty if the option takes a number or a time."""


class Options:
    """Reads what the user typed, and gathers all that is wrong with it.

    Read every option, and then call `check` before using any. Any option but the
    known ones is a problem.
    """

    def __init__(self, setup: Setup, *known: Option) -> None:
        self._typed = setup.options
        self._known = {option.name: option for option in known}
        self._problems: list[str] = []
        takes = ", ".join(self._known) or "none"
        for name in sorted(self._typed.keys() - self._known.keys()):
            self.refuse(f"unknown option {_quote(name)}: it takes {takes}")

    def refuse(self, problem: str) -> None:
        """Add a problem that the policy itself has found."""
        self._problems.append(problem)

    def check(self) -> None:
        """Raise one ValueError for every problem so far, if there is any."""
        if self._problems:
            raise ValueError("; ".join(self._problems))

    def text(self, name: str) -> str:
        """Return an option as it was typed, or its default."""
        if name not in self._known:
            self.refuse(f"the policy reads option {name}, which it does not list")
        if name in self._typed:
            return self._typed[name].strip()
        return self._option(name).default

    def choice(self, name: str) -> str:
        """Read one of the option's `values`."""
        text, values = self.text(name), self._option(name).values
        if text not in values:
            self._refuse_value(name, text, " or ".join(values))
            return ""
        return text

    def integer(self, name: str, least: int, most: int) -> int:
        """Read a whole number from least to most."""
        text = self.text(name)
        value = parse_int(text)
        if value is None or not least <= value <= most:
            self._refuse_value(name, text, f"a whole number from {least} to {most}")
            return 0
        return value

    def number(self, name: str) -> float:
        """Read a finite number."""
        text = self.text(name)
        value = parse_finite(text)
        if value is None:
            self._refuse_value(name, text, "a number")
            return 0.0
        return value

    def seconds(self, name: str) -> float:
        """Read a time: a number of seconds, or a duration such as 500ms or 1m30s."""
        return self._seconds(name, self.text(name), _TIME)

    def seconds_or_auto(self, name: str) -> float | None:
        """Read a time as `seconds` does, but return None for `AUTO`."""
        text = self.text(name)
        if text == AUTO:
            return None
        return self._seconds(name, text, f"{AUTO} or {_TIME}")

    def _seconds(self, name: str, text: str, want: str) -> float:
        value = parse_finite(text)
        if value is None:
            value = parse_duration(text)
        if value is None or value < 0:
            self._refuse_value(name, text, want)
            return 0.0
        return value

    def _option(self, name: str) -> Option:
        return self._known.get(name, Option(name))

    def _refuse_value(self, name: str, text: str, want: str) -> None:
        self.refuse(f"option {name} is {_quote(text)}: want {want}")


def _quote(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
