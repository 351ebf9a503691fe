"""Comparing two results.json files, number by number."""

from collections.abc import Iterator
from typing import Any

TOLERANCE = 1e-7  # relative
P_TOLERANCE = 1e-5  # a far tail magnifies the rounding of its statistic
_ZERO = 1e-12


class Comparison:
    """`strict` also counts a figure that only the new results have. `numbers_only` passes over text."""

    def __init__(self, *, strict: bool, numbers_only: bool = False) -> None:
        self.strict, self.numbers_only, self.numbers = strict, numbers_only, 0

    def differences(self, old: Any, new: Any, path: str = "", floor: float = _ZERO) -> Iterator[str]:
        if isinstance(old, dict) and isinstance(new, dict):
            # A mean or slope that is zero but for rounding is judged against its own spread.
            spread: Any = new.get("se", new.get("sd"))
            for key in old | (new if self.strict else {}):
                own = f"{path}.{key}".lstrip(".")
                if key in old and key in new:
                    has_units = key in ("b", "mean", "se", "sd", "ci_low", "ci_high") and isinstance(spread, float)
                    yield from self.differences(old[key], new[key], own, 1e-9 * spread if has_units else _ZERO)
                else:
                    yield f"{own} is only in the {'archive' if key in old else 'rerun'}"
        elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
            for i, pair in enumerate(zip(old, new, strict=True)):
                yield from self.differences(*pair, f"{path}[{i}]")
        elif type(old) in (int, float) and type(new) in (int, float):
            self.numbers += 1
            is_p = "p" in path.rpartition(".")[2].split("_")
            if not abs(old - new) <= (P_TOLERANCE * abs(new) if is_p else TOLERANCE * abs(new) + floor):
                yield f"{path} is {old} in the archive and {new} in the rerun"
        elif old != new and not (self.numbers_only and _is_text(old) and _is_text(new)):
            yield f"{path} is {old!r:.80} in the archive and {new!r:.80} in the rerun"


def _is_text(value: Any) -> bool:
    return isinstance(value, str) or (isinstance(value, list) and all(isinstance(item, str) for item in value))
