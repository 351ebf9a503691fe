"""The model that each method of selection arrives at."""

from regpipe.models.model import Model
from regpipe.selection.selected import Selection, select
from regpipe.study.schema import SelectionSpec


def run(model: Model, *, selection: SelectionSpec) -> dict[str, Selection]:
    return select(model, selection)
