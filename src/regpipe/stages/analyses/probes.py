"""The probe stage: what the coefficients mean, for whichever kinds of term the model has."""

from dataclasses import dataclass

from regpipe.data.sample.score import Scored
from regpipe.errors import Problems
from regpipe.inference.records import Test, Unavailable, hidden
from regpipe.models.model import Model
from regpipe.probes import means, moderation
from regpipe.probes.comparisons import Comparison, compare_slopes, slope_positions
from regpipe.probes.contrasts import Contrasts
from regpipe.probes.curves import Curve, Plane, curves, plane
from regpipe.probes.importance import Importance
from regpipe.probes.linear.importance import importance
from regpipe.probes.linear.power import power_analysis
from regpipe.probes.power import Power
from regpipe.study.schema import PowerSpec

KEY = "compare"


@dataclass(frozen=True)
class Probes:
    marginal_means: dict[str, dict[str, means.MarginalMean]]
    pairwise: dict[str, list[means.PairwiseDifference]]
    simple_slopes: dict[str, list[moderation.SimpleSlope]]
    conditional_products: dict[str, list[moderation.SimpleSlope]]
    conditional_tests: dict[str, list[moderation.ConditionalTest]]
    moderation_tests: dict[str, Test]  # of the products that a report probes
    johnson_neyman: dict[str, moderation.JohnsonNeyman]
    curves: dict[str, Curve]
    comparisons: list[Comparison]
    importance: dict[str, Importance] | Unavailable
    power: Power | Unavailable
    interaction_plots: dict[str, moderation.InteractionPlot] = hidden()
    plane: Plane | None = hidden()


def run(model: Model, scored: Scored, *, compare: list[tuple[str, str]], power: PowerSpec | None) -> Probes:
    contrasts = Contrasts(model, scored.sample)
    factors = model.coding.factors
    products = moderation.moderated_terms(contrasts)
    three_way = [term for term in products if len(term.parts) == 3]
    reported = [term for term in products if moderation.is_reportable(contrasts, term, products)]
    bounds = {term.name: moderation.johnson_neyman(contrasts, term) for term in products}
    return Probes(
        marginal_means={name: means.marginal_means(contrasts, name) for name in factors},
        pairwise={name: means.pairwise_differences(contrasts, name) for name in factors},
        simple_slopes={term.name: moderation.simple_slopes(contrasts, term) for term in products},
        conditional_products={term.name: moderation.conditional_products(contrasts, term) for term in three_way},
        conditional_tests={term.name: moderation.conditional_tests(contrasts, term) for term in three_way},
        moderation_tests={term.name: moderation.differences_test(contrasts, term) for term in reported},
        johnson_neyman={name: found for name, found in bounds.items() if found},
        curves=curves(contrasts),
        comparisons=[compare_slopes(model, pair) for pair in compare],
        importance=importance(model),
        power=power_analysis(model, power.f2 if power else None),
        interaction_plots={term.name: moderation.interaction_plot(contrasts, term) for term in reported},
        plane=plane(contrasts),
    )


def check(model: Model, *, name: str, compare: list[tuple[str, str]]) -> None:
    problems = Problems()
    for position, pair in enumerate(compare):
        with problems.gather("models", name, KEY, position):
            slope_positions(model, pair)
    problems.raise_any()
