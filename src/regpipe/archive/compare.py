"""Comparing two results.json files, number by number."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from regpipe.errors import Where

TOLERANCE = 1e-7  # relative
P_TOLERANCE = 1e-5  # a far tail magnifies the rounding of its statistic
_APPROXIMATED = ("shapiro_wilk", "statistic")  # its weights are approximations, which differ between programs
_ZERO = 1e-12
_WITH_UNITS = ("b", "mean", "se", "sd", "ci_low", "ci_high")


@dataclass(frozen=True)
class Difference:
    path: Where
    finding: str
    is_new: bool = False  # only the rerun has it

    def __str__(self) -> str:
        place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in self.path)
        return f"{place.lstrip('.')} {self.finding}"


class Comparison:
    """`numbers_only` passes over text."""

    def __init__(self, *, numbers_only: bool = False) -> None:
        self.numbers_only = numbers_only
        self.numbers = 0  # compared so far

    def differences(self, old: Any, new: Any, path: Where = (), floor: float = _ZERO) -> Iterator[Difference]:
        if path[-1:] == ("remedies",) and _are_remedies(old) and _are_remedies(new):
            old = {remedy["kind"]: remedy for remedy in old}
            new = {remedy["kind"]: remedy for remedy in new}
        if isinstance(old, dict) and isinstance(new, dict):
            yield from self._by_key(old, new, path)
        elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
            for i, pair in enumerate(zip(old, new, strict=True)):
                yield from self.differences(*pair, (*path, i))
        elif type(old) in (int, float) and type(new) in (int, float):
            self.numbers += 1
            is_p = "p" in str(path[-1]).split("_")
            allowed = P_TOLERANCE * abs(new) if is_p or path[-2:] == _APPROXIMATED else TOLERANCE * abs(new) + floor
            if not abs(old - new) <= allowed:  # so that NaN differs
                yield Difference(path, f"is {old} in the archive and {new} in the rerun")
        elif old != new and not (self.numbers_only and _is_text(old) and _is_text(new)):
            yield Difference(path, f"is {old!r:.80} in the archive and {new!r:.80} in the rerun")

    def _by_key(self, old: dict[str, Any], new: dict[str, Any], path: Where) -> Iterator[Difference]:
        # A mean or slope that is zero but for rounding is judged against its own spread.
        spread = new.get("se", new.get("sd"))
        for key in old | new:
            if key not in old:
                yield Difference((*path, key), "is only in the rerun", is_new=True)
            elif key not in new:
                yield Difference((*path, key), "is only in the archive")
            else:
                floor = 1e-9 * spread if key in _WITH_UNITS and isinstance(spread, float) else _ZERO
                yield from self.differences(old[key], new[key], (*path, key), floor)


def _are_remedies(value: Any) -> bool:
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        return False
    return len({str(item["kind"]) for item in value if "kind" in item}) == len(value)


def _is_text(value: Any) -> bool:
    return isinstance(value, str) or (isinstance(value, list) and all(isinstance(item, str) for item in value))
