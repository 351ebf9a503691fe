"""One outcome's formula, fitted to the sample."""

from regpipe.data.cleaning.cleaned import Cleaned
from regpipe.data.sample.score import Scored
from regpipe.errors import refusal
from regpipe.models.model import Model, build_model
from regpipe.names import listing, quote
from regpipe.study.schema import StandardErrors


def run(
    cleaned: Cleaned, scored: Scored, *, outcome: str, alpha: float, errors: StandardErrors, corrects_few_clusters: bool
) -> Model:
    refuse_an_empty_sample(scored)
    formula = cleaned.recipe.formulas[outcome]
    return build_model(formula, scored.sample, alpha, errors, corrects_few_clusters=corrects_few_clusters)


def refuse_an_empty_sample(scored: Scored) -> None:
    """Names the gaps that emptied it."""
    if len(scored.sample) or not len(scored.eligible):
        return
    if empty := [quote(name) for name, gaps in scored.gaps.items() if gaps.all()]:
        raise refusal(
            f"No case has a value for {listing(empty)}. "
            "Check for an empty column or item, and for missing codes that cover every answer."
        )
    counts = sorted(((int(gaps.sum()), name) for name, gaps in scored.gaps.items() if gaps.any()), reverse=True)
    worst = [f"{quote(name)} ({count:,})" for count, name in counts[:3]]
    raise refusal(
        f"No cases are left, as every row lacks some variable of the model. The most gaps are in {listing(worst)}. "
        "Remove one of those, or check its missing codes."
    )
