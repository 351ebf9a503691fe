"""What each term's test allows a report to say."""

from dataclasses import dataclass, field
from math import isnan

from regpipe.statistics.design import Coding
from regpipe.statistics.fit import Fit
from regpipe.study.terms import Term


@dataclass
class Associations:
    """Significant terms, by what each shows. Only these have a direction."""

    positive: list[Term] = field(default_factory=list)
    negative: list[Term] = field(default_factory=list)
    differing: list[Term] = field(default_factory=list)  # categorical
    moderated: list[Term] = field(default_factory=list)
    curved: list[Term] = field(default_factory=list)

    @property
    def significant(self) -> list[Term]:
        return self.positive + self.negative + self.differing + self.moderated + self.curved

    def add(self, term: Term, fit: Fit, coding: Coding) -> None:
        variables = {part.variable for part in term.parts}
        if len(term.parts) > 1:
            (self.moderated if len(variables) > 1 else self.curved).append(term)
        elif variables & coding.factors.keys():
            self.differing.append(term)
        else:
            (self.positive if fit.coefficients[term.name].b > 0 else self.negative).append(term)


@dataclass
class Findings(Associations):
    conditional: list[Term] = field(default_factory=list)  # within a product or power, so it holds at one point only
    where_zero: Associations = field(default_factory=Associations)  # of the conditional ones, at that point
    not_significant: list[Term] = field(default_factory=list)
    untested: list[Term] = field(default_factory=list)
    strongest: Term | None = None  # the significant slope that is best put in plain words


def findings(fit: Fit, coding: Coding, alpha: float) -> Findings:
    found, terms = Findings(), coding.formula.terms
    for term in terms:
        if isnan(p := fit.terms[term.name].p):
            found.untested.append(term)
        elif any(term.is_within(other) for other in terms):
            found.conditional.append(term)
            if p < alpha:
                found.where_zero.add(term, fit, coding)
        elif p < alpha:
            found.add(term, fit, coding)
        else:
            found.not_significant.append(term)
    found.strongest = max(found.positive + found.negative, key=lambda term: fit.terms[term.name].sr2, default=None)
    return found


def effect_size(f2: float) -> str:
    """By Cohen's benchmarks."""
    return "large" if f2 >= 0.35 else "medium" if f2 >= 0.15 else "small" if f2 >= 0.02 else "negligible"
