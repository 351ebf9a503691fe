"""Cronbach's alpha as the report prints it."""

from markupsafe import Markup

from regpipe.report import numbers
from regpipe.verdicts.sample import LOW_ALPHA


def reliability_text(alpha: float) -> Markup:
    """With a third decimal where two would round a low value up to the cutoff."""
    rounds_up_to_cutoff = alpha < LOW_ALPHA and numbers.bounded(alpha) == numbers.bounded(LOW_ALPHA)
    return numbers.bounded(alpha, 3 if rounds_up_to_cutoff else 2)
