"""The names that variables, terms and coefficients have in a report."""

from regpipe.data.records import Measure
from regpipe.models.coding import Coding
from regpipe.names import tidy
from regpipe.study.terms import Part, Term

_SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")


def superscript(number: int) -> str:
    return str(number).translate(_SUPERSCRIPTS)


class Labels:
    """Plain text, for pages and figures alike."""

    def __init__(self, measures: dict[str, Measure], coding: Coding, intercept: str) -> None:
        self._measures, formula = measures, coding.formula
        self.outcome = self.part(formula.outcome)
        self._by_name = {name: self.variable(name) for name in measures}
        self._by_name |= {part.name: self.part(part) for part in formula.parts}
        self._by_name |= {term.name: self.term(term) for term in formula.terms}
        self._by_name |= {c.name: self.term(c.term, c.levels) if c.term else intercept for c in coding.columns}

    def __call__(self, named: str | Term) -> str:
        """Of a term, or of the name of a variable, part, term or coefficient."""
        return self.term(named) if isinstance(named, Term) else self._by_name.get(named, named)

    def variable(self, name: str) -> str:
        return tidy(self._measures[name].label)

    def part(self, part: Part) -> str:
        label = self.variable(part.variable)
        return f"{'ln' if part.transform == 'log' else '√'}({label})" if part.transform else label

    def term(self, term: Term, levels: dict[str, str] | None = None) -> str:
        pieces = []
        for part, power in term.powers.items():
            level = f" ({levels[part.variable]})" if levels and part.variable in levels else ""
            pieces.append(self.part(part) + level + (superscript(power) if power > 1 else ""))
        return " × ".join(pieces)
