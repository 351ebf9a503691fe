"""How often each selection repeats itself in resamples."""

from regpipe.inference.records import Unavailable
from regpipe.models.model import Model
from regpipe.selection.stability import Stability, stability
from regpipe.study.schema import SelectionSpec


def run(model: Model, *, repeated_selection: SelectionSpec, seed: int) -> dict[str, Stability | Unavailable]:
    return stability(model, repeated_selection, seed)
