"""The grammar of terms: x, log(x), sqrt(x), x^2, x:z and x*z."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate, combinations, product

from regpipe import limits
from regpipe.errors import refusal
from regpipe.names import quote

# Gives the variable that a name means, or None.
Lookup = Callable[[str], str | None]


@dataclass(frozen=True)
class Part:
    variable: str
    transform: str | None = None

    @property
    def name(self) -> str:
        return f"{self.transform}({self.variable})" if self.transform else self.variable


@dataclass(frozen=True, eq=False)
class Term:
    """A product of parts. A power repeats its part. Terms are equal whatever the order of their parts."""

    parts: tuple[Part, ...]

    @property
    def powers(self) -> Counter[Part]:
        return Counter(self.parts)

    @property
    def name(self) -> str:
        return ":".join(part.name if power == 1 else f"{part.name}^{power}" for part, power in self.powers.items())

    def is_within(self, other: "Term") -> bool:
        """Whether this is a lower-order term of the other."""
        return len(self.parts) < len(other.parts) and self.powers < other.powers

    def lower_order_terms(self) -> Iterator["Term"]:
        for kept in product(*(range(power + 1) for power in self.powers.values())):
            if 0 < sum(kept) < len(self.parts):
                yield Term(tuple(part for part, times in zip(self.powers, kept, strict=True) for _ in range(times)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and self.powers == other.powers

    def __hash__(self) -> int:
        return hash(frozenset(self.powers.items()))


@dataclass(frozen=True)
class Formula:
    outcome: Part
    blocks: dict[str, tuple[Term, ...]]
    intercept: bool
    centered: tuple[Part, ...] | None  # None leaves the choice to the convention
    always: tuple[Term, ...] = ()

    @property
    def terms(self) -> tuple[Term, ...]:
        return tuple(term for block in self.blocks.values() for term in block)

    @property
    def cumulative_blocks(self) -> dict[str, tuple[Term, ...]]:
        """The terms that are in the model once each block has entered."""
        return dict(zip(self.blocks, accumulate(self.blocks.values()), strict=True))

    @property
    def parts(self) -> tuple[Part, ...]:
        return tuple(dict.fromkeys(part for term in self.terms for part in term.parts))

    @property
    def predictors(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(part.variable for part in self.parts))

    @property
    def multiplied(self) -> tuple[Part, ...]:
        """The parts of products and powers."""
        return tuple(dict.fromkeys(part for term in self.terms if len(term.parts) > 1 for part in term.parts))

    def is_conditional(self, term: Term) -> bool:
        """Whether it lies within a product or power, so that its test holds at one point only."""
        return any(term.is_within(other) for other in self.terms)

    def lacking(self, term: Term) -> list[Term]:
        """The lower-order terms without which a product tests no moderation, and a power no curvature."""
        present = set(self.terms)
        absent = [lower for lower in term.lower_order_terms() if lower not in present]
        return sorted(absent, key=lambda lower: (len(lower.parts), term.parts.index(lower.parts[0])))

    def incomplete_powers(self, variable: str) -> list[Term]:
        def raises_it(term: Term) -> bool:
            return any(part.variable == variable and power > 1 for part, power in term.powers.items())

        return [term for term in self.terms if raises_it(term) and self.lacking(term)]

    def parts_to_center(self) -> tuple[Part, ...]:
        """By default, the parts of products and powers, wherever centring leaves the fit itself unchanged."""
        if self.centered is not None:
            return self.centered
        if not self.intercept:
            return ()
        incomplete = [term for term in self.terms if self.lacking(term)]
        unsafe = {part for term in incomplete for part in term.parts}
        return tuple(part for part in self.multiplied if part not in unsafe)


class UnknownNameError(Exception):
    """Carries the piece of a term that names no variable."""


def parse_terms(text: str, lookup: Lookup) -> list[Term]:
    """One term, or for x*z its main effects and their products."""
    if variable := lookup(text):
        return [Term((Part(variable),))]
    crossed = [_product(piece, lookup) for piece in _split(text.replace("**", "^"), "*", lookup)]
    powers = Counter(sum(crossed, ()))
    if len(crossed) > limits.PRODUCT_PARTS or len(powers) > limits.PRODUCT_PARTS:
        raise refusal(f"{quote(text)} multiplies more than the limit of {limits.PRODUCT_PARTS} variables.")
    if max(powers.values()) > limits.POWER:
        raise refusal(f"{quote(text)} has a power above the limit of {limits.POWER}.")
    sizes = range(1, len(crossed) + 1)
    return [Term(sum(chosen, ())) for size in sizes for chosen in combinations(crossed, size)]


def parse_part(text: str, lookup: Lookup) -> Part:
    text = text.strip()
    if variable := lookup(text):
        return Part(variable)
    call = re.fullmatch(r"(log|sqrt)\s*\((.*)\)", text, re.IGNORECASE)
    if call and (variable := lookup(call[2].strip())):
        return Part(variable, call[1].lower())
    raise UnknownNameError(call[2].strip() if call else text)


def _product(text: str, lookup: Lookup) -> tuple[Part, ...]:
    parts: list[Part] = []
    for piece in _split(text, ":", lookup):
        power = None if lookup(piece) else re.fullmatch(r"(.+?)\s*\^\s*([1-9]\d?)", piece)
        if power:
            parts += [parse_part(power[1], lookup)] * int(power[2])
        else:
            parts.append(parse_part(piece, lookup))
    return tuple(parts)


def _split(text: str, operator: str, lookup: Lookup) -> list[str]:
    """Splits at the operator, but not inside the name of a variable."""
    pieces = text.split(operator, 20)
    result = []
    while pieces:
        joined = (operator.join(pieces[:n]).strip() for n in range(len(pieces), 1, -1))
        longest = next((name for name in joined if _names_variable(name, lookup)), pieces[0].strip())
        result.append(longest)
        pieces = pieces[longest.count(operator) + 1 :]
    return result


def _names_variable(text: str, lookup: Lookup) -> bool:
    without_power = re.sub(r"\^\d+$", "", text)
    bare = re.sub(r"^(?:log|sqrt)\((.*)\)$", r"\1", without_power)
    return bool(lookup(text) or lookup(bare))
