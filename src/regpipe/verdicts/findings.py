"""What each term's test allows a report to say."""

from collections.abc import Collection
from dataclasses import dataclass, field

from regpipe.inference.significance import Decision, decide
from regpipe.models.coding import Coding
from regpipe.models.fit import Fit
from regpipe.study.terms import Term

EFFECT_SIZES = {"negligible": 0, "small": 0.02, "medium": 0.15, "large": 0.35}  # Cohen's benchmarks for f²


@dataclass
class Associations:
    """Significant terms, by what each shows. Only these have a direction."""

    positive: list[Term] = field(default_factory=list)
    negative: list[Term] = field(default_factory=list)
    differing: list[Term] = field(default_factory=list)  # categorical
    moderated: list[Term] = field(default_factory=list)
    curved: list[Term] = field(default_factory=list)
    incomplete: list[Term] = field(default_factory=list)  # a product or power that lacks lower terms, so shows neither

    @property
    def significant(self) -> list[Term]:
        return self.positive + self.negative + self.differing + self.moderated + self.curved + self.incomplete

    def add(self, term: Term, fit: Fit, coding: Coding) -> None:
        variables = {part.variable for part in term.parts}
        if coding.formula.lacking(term):
            self.incomplete.append(term)
        elif len(variables) > 1:
            self.moderated.append(term)
        elif len(term.parts) > 1:
            self.curved.append(term)
        elif variables & coding.factors.keys():
            self.differing.append(term)
        elif fit.coefficients[term.name].b > 0:
            self.positive.append(term)
        else:
            self.negative.append(term)


@dataclass
class Findings(Associations):
    conditional: list[Term] = field(default_factory=list)  # within a product or power, so it holds at one point only
    where_zero: Associations = field(default_factory=Associations)  # of the conditional ones, at that point
    not_significant: list[Term] = field(default_factory=list)
    untested: list[Term] = field(default_factory=list)
    strongest: Term | None = None  # the significant slope that is best put in plain words


def findings(fit: Fit, coding: Coding, alpha: float, omitted: Collection[Term] = ()) -> Findings:
    found = Findings()
    for term in coding.formula.terms:
        if term in omitted:
            continue
        decision = decide(fit.terms[term.name].p, alpha)
        if decision == Decision.UNTESTED:
            found.untested.append(term)
        elif coding.formula.is_conditional(term):
            found.conditional.append(term)
            if decision == Decision.SIGNIFICANT:
                found.where_zero.add(term, fit, coding)
        elif decision == Decision.SIGNIFICANT:
            found.add(term, fit, coding)
        else:
            found.not_significant.append(term)
    found.strongest = max(found.positive + found.negative, key=lambda term: fit.terms[term.name].sr2, default=None)
    return found


def effect_size(f2: float) -> str:
    return next((name for name, least in reversed(EFFECT_SIZES.items()) if f2 >= least), "negligible")
