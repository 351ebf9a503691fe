"""What an estimate allows a sentence to say of its sign."""

from regpipe.inference.records import Estimate
from regpipe.inference.significance import Decision
from regpipe.report.context import FitContext


def direction(context: FitContext, estimate: Estimate) -> str:
    """Positive or negative where it is significant, and otherwise not_significant or untested."""
    decision = context.decide(estimate.p)
    if decision != Decision.SIGNIFICANT:
        return decision
    return "positive" if estimate.b > 0 else "negative"
