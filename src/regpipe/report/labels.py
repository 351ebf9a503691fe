"""The names that variables, terms and coefficients have in a report."""

from regpipe.data.records import Measure
from regpipe.models.coding import Coding
from regpipe.names import tidy
from regpipe.study.terms import Part, Term

_SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_TRANSFORM_SYMBOLS = {"log": "ln", "sqrt": "√"}


def superscript(number: int) -> str:
    return str(number).translate(_SUPERSCRIPTS)


class Labels:
    """Plain text, for pages and figures alike."""

    def __init__(self, measures: dict[str, Measure], coding: Coding, intercept: str) -> None:
        formula = coding.formula
        self._measures = measures
        self.outcome = self.part(formula.outcome)
        self._by_name = {name: self.variable(name) for name in measures}
        self._by_name |= {part.name: self.part(part) for part in formula.parts}
        self._by_name |= {term.name: self.term(term) for term in formula.terms}
        for column in coding.columns:
            self._by_name[column.name] = self.term(column.term, column.levels) if column.term else intercept

    def __call__(self, named: str | Term) -> str:
        """Of a term, or of the name of a variable, part, term or coefficient."""
        return self.term(named) if isinstance(named, Term) else self._by_name.get(named, named)

    def variable(self, name: str) -> str:
        return tidy(self._measures[name].label)

    def part(self, part: Part) -> str:
        label = self.variable(part.variable)
        return f"{_TRANSFORM_SYMBOLS[part.transform]}({label})" if part.transform else label

    def term(self, term: Term, levels: dict[str, str] | None = None) -> str:
        pieces = []
        for part, power in term.powers.items():
            level = f" ({levels[part.variable]})" if levels and part.variable in levels else ""
            exponent = superscript(power) if power > 1 else ""
            pieces.append(self.part(part) + level + exponent)
        return " × ".join(pieces)
