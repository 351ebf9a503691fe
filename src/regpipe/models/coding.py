"""From terms and variables to the columns of a design matrix."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import product

import numpy as np

from regpipe import limits
from regpipe.data.sample.analysed import Sample
from regpipe.data.sample.cases import Cases
from regpipe.data.sample.variables import Categorical, Numeric, Variable
from regpipe.errors import Problems, refusal
from regpipe.names import listing, number_text, quote
from regpipe.numerics import moments
from regpipe.study.terms import Formula, Part, Term

INTERCEPT = "Intercept"


@dataclass(frozen=True)
class Factor:
    levels: tuple[str, ...]
    reference: str
    coding: str

    @property
    def coded_levels(self) -> tuple[str, ...]:
        return tuple(level for level in self.levels if level != self.reference)

    @property
    def contrasts(self) -> np.ndarray:
        """A row for each coded level, and a column for each level."""
        matrix = np.array([[float(coded == level) for level in self.levels] for coded in self.coded_levels])
        if self.coding == "effects":
            matrix[:, self.levels.index(self.reference)] = -1
        return matrix


@dataclass(frozen=True)
class Column:
    name: str
    term: Term | None  # None for the intercept
    levels: dict[str, str]


@dataclass(frozen=True)
class Coding:
    """A formula with what it learned from the sample, so that any case can be put on the same columns."""

    formula: Formula
    factors: dict[str, Factor]
    centers: dict[Part, float]
    columns: tuple[Column, ...]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def positions(self, terms: Iterable[Term], *, with_intercept: bool = False) -> np.ndarray:
        wanted = {*terms, None} if with_intercept else set(terms)
        return np.array([i for i, column in enumerate(self.columns) if column.term in wanted], int)

    def single_columns(self) -> dict[str, int]:
        """The column of each term that has only one, by the term's name."""
        by_term = {term.name: self.positions([term]) for term in self.formula.terms}
        return {name: int(columns[0]) for name, columns in by_term.items() if len(columns) == 1}

    def part_values(self, part: Part, variable: Variable) -> np.ndarray:
        """One row for each column of the part."""
        if isinstance(variable, Categorical):
            return self.factors[part.variable].contrasts[:, variable.codes]
        return (transformed(part, variable.values) - self.centers.get(part, 0))[None]

    def matrix(self, variables: Mapping[str, Variable], spare_columns: int = 0) -> np.ndarray:
        rows = len(variables[self.formula.predictors[0]].missing)
        matrix = np.empty((len(self.columns) + spare_columns, rows))
        start = int(self.formula.intercept)
        matrix[:start] = 1
        for term in self.formula.terms:
            with np.errstate(over="ignore", invalid="ignore"):
                block = cross(self.part_values(part, variables[part.variable]) ** n for part, n in term.powers.items())
            matrix[start : start + len(block)] = block
            start += len(block)
        return matrix.T


def cross(blocks: Iterable[np.ndarray]) -> np.ndarray:
    """Every product of one row from each block. The first block varies fastest."""
    return reduce(_cross_two, blocks)


def _cross_two(fast: np.ndarray, slow: np.ndarray) -> np.ndarray:
    return (slow[:, None] * fast[None]).reshape(len(fast) * len(slow), *fast.shape[1:])


def transformed(part: Part, values: np.ndarray) -> np.ndarray:
    if part.transform == "log":
        return np.log(values)
    if part.transform == "sqrt":
        return np.sqrt(values)
    return values


def untransformed(part: Part, value: float) -> float:
    """NaN where no raw value has this transform."""
    if part.transform == "log":
        return float(np.exp(value)) if value < 700 else np.nan
    if part.transform == "sqrt":
        return value**2 if value >= 0 else np.nan
    return value


def check_domain(part: Part, variable: Variable, cases: Cases) -> None:
    if not part.transform:
        return
    if not isinstance(variable, Numeric):
        raise refusal(f"{part.name} needs a quantity, and {quote(part.variable)} is categorical.")
    is_log = part.transform == "log"
    bad = np.flatnonzero(variable.values <= 0 if is_log else variable.values < 0)
    if len(bad):
        shown = [f"{number_text(variable.values[i])} in {cases.mention(i)}" for i in bad[:5]]
        more = f" ({len(bad):,} cases in all)" if len(bad) > 5 else ""
        raise refusal(
            f"{part.name} needs values {'above' if is_log else 'of at least'} zero, but "
            f"{quote(part.variable)} is {listing(shown)}{more}. Exclude those cases, or use another form of it."
        )


def learn_coding(formula: Formula, sample: Sample, centers: dict[Part, float] | None = None) -> Coding:
    """Refuses a model that this sample cannot support. `centers` keeps those of a larger sample."""
    if not len(sample):
        raise refusal("No cases are left after exclusions and listwise deletion. Check the rules and missing codes.")
    factors = {
        name: Factor(variable.levels, variable.reference, variable.coding)
        for name in formula.predictors
        if (variable := sample.categorical(name))
    }
    _check_size(formula, factors, sample)
    _check_parts(formula, factors, sample)
    if centers is None:
        centers = {
            part: moments.mean(transformed(part, sample.numbers(part.variable)), sample.design.weights)
            for part in formula.parts_to_center()
            if part.variable not in factors
        }
    columns = [Column(INTERCEPT, None, {})] if formula.intercept else []
    for term in formula.terms:
        columns += _columns(term, factors)
    names = [column.name for column in columns]
    if twice := [name for name in names if names.count(name) > 1]:
        raise refusal(f"Two coefficients would be named {quote(twice[0])}. Give the column another name in variables.")
    return Coding(formula, factors, centers, tuple(columns))


def _columns(term: Term, factors: dict[str, Factor]) -> Iterable[Column]:
    coded = [part.variable for part in term.parts if part.variable in factors]
    for chosen in product(*(factors[name].coded_levels for name in reversed(coded))):
        levels = dict(zip(coded, reversed(chosen), strict=True))
        pieces = [
            f"{part.name}[{levels[part.variable]}]" if part.variable in levels else Term((part,) * power).name
            for part, power in term.powers.items()
        ]
        yield Column(":".join(pieces), term, levels)


def _check_size(formula: Formula, factors: dict[str, Factor], sample: Sample) -> None:
    cases = sample.size
    widths = {name: len(factor.levels) - 1 for name, factor in factors.items()}
    count = formula.intercept + sum(
        int(np.prod([widths.get(part.variable, 1) for part in term.powers])) for term in formula.terms
    )
    if cases <= count:
        raise refusal(
            f"{cases} complete case{' is' if cases == 1 else 's are'} too few for {count} coefficients: there must be "
            "more cases than coefficients. Use fewer predictors or categories, or more cases."
        )
    if count > limits.COEFFICIENTS or count * len(sample) > limits.DESIGN_CELLS:
        raise refusal(
            f"The model has {count:,} coefficients for {cases:,} cases. The limits are {limits.COEFFICIENTS} "
            f"coefficients, and {limits.DESIGN_CELLS:,} for the two multiplied. Use fewer terms or categories."
        )


def _only_value(variable: Variable) -> str | None:
    """Of a constant, as a message shows it."""
    if isinstance(variable, Categorical):
        return quote(variable.levels[0]) if len(variable.levels) == 1 else None
    return number_text(variable.values[0]) if np.ptp(variable.values) == 0 else None


def _check_parts(formula: Formula, factors: dict[str, Factor], sample: Sample) -> None:
    problems = Problems()
    for part in (formula.outcome, *formula.parts):
        variable = sample.variables[part.variable]
        name = quote(part.variable)
        with problems.gather():
            check_domain(part, variable, sample.cases)
        if only := _only_value(variable):
            problems.add(f"{name} is {only} in all {sample.size:,} analysed cases. A constant cannot be in a model.")
        if part.variable in factors and part in (formula.centered or ()):
            problems.add(f"{name} is categorical and cannot be centred. Remove it from center.")
        if part.variable in factors and any(term.powers[part] > 1 for term in formula.terms):
            problems.add(f"{name} is categorical and cannot be raised to a power. Remove that term.")
    problems.raise_any()
