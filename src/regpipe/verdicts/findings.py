"""What each term's test allows a report to say."""

from dataclasses import dataclass, field
from math import isnan

from regpipe.statistics.design import Coding
from regpipe.statistics.fit import Fit
from regpipe.study.terms import Term


@dataclass
class Findings:
    """Only a significant slope has a direction."""

    positive: list[Term] = field(default_factory=list)
    negative: list[Term] = field(default_factory=list)
    differing: list[Term] = field(default_factory=list)  # categorical
    moderated: list[Term] = field(default_factory=list)
    curved: list[Term] = field(default_factory=list)
    conditional: list[Term] = field(default_factory=list)  # within a product or power, so it holds at one point only
    significant_where_zero: list[Term] = field(default_factory=list)  # some of the conditional ones
    not_significant: list[Term] = field(default_factory=list)
    untested: list[Term] = field(default_factory=list)
    strongest: Term | None = None  # the significant slope that is best put in plain words

    @property
    def significant(self) -> list[Term]:
        return self.positive + self.negative + self.differing + self.moderated + self.curved


def findings(fit: Fit, coding: Coding, alpha: float) -> Findings:
    found, terms = Findings(), coding.formula.terms
    for term in terms:
        p, variables = fit.terms[term.name].p, {part.variable for part in term.parts}
        if isnan(p):
            found.untested.append(term)
        elif any(term.is_within(other) for other in terms):
            found.conditional.append(term)
            found.significant_where_zero += [term] * (p < alpha)
        elif p >= alpha:
            found.not_significant.append(term)
        elif len(term.parts) > 1:
            (found.moderated if len(variables) > 1 else found.curved).append(term)
        elif variables & coding.factors.keys():
            found.differing.append(term)
        else:
            (found.positive if fit.coefficients[term.name].b > 0 else found.negative).append(term)
    found.strongest = max(found.positive + found.negative, key=lambda term: fit.terms[term.name].sr2, default=None)
    return found


def effect_size(f2: float) -> str:
    """By Cohen's benchmarks."""
    return "large" if f2 >= 0.35 else "medium" if f2 >= 0.15 else "small" if f2 >= 0.02 else "negligible"
