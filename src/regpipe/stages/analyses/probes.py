from regpipe.errors import Problems
from regpipe.models.model import Model
from regpipe.probes.comparisons import slope_positions
from regpipe.stages.probes import run  # noqa: F401

KEY = "compare"


def check(model: Model, *, name: str, compare: list[tuple[str, str]]) -> None:
    problems = Problems()
    for position, pair in enumerate(compare):
        with problems.gather("models", name, KEY, position):
            slope_positions(model, pair)
    problems.raise_any()
