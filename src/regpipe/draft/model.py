"""The outcome and predictors that were given to init, resolved against the names that the draft will have."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.cleaning.recipe import terms_of
from regpipe.data.table import RawTable
from regpipe.draft.guesses import Guesses
from regpipe.errors import Problems
from regpipe.names import listing
from regpipe.study.schema import Analysis, DataSpec, ScaleSpec, VariableSpec


@dataclass(frozen=True)
class NamedModel:
    outcome: str | None = None
    predictors: list[str] = field(default_factory=list)
    roles: dict[str, str] = field(default_factory=dict)  # outcome or predictor, by a scale's or column's name


def catalogue_of(table: RawTable, data: DataSpec, guesses: Guesses) -> Catalogue:
    variables = {guess.name: VariableSpec(column=guess.own_name) for guess in guesses.columns if guess.short_name}
    scales = {name: ScaleSpec.model_construct() for name in guesses.scales}
    return Catalogue(Analysis.model_construct(data=data, variables=variables, scales=scales), table)


def named_model(catalogue: Catalogue, guesses: Guesses, outcome: str | None, predictors: Sequence[str]) -> NamedModel:
    if not outcome:
        return NamedModel()
    listed = _one_by_one(catalogue, predictors)
    roles: dict[str, str] = {}
    problems = Problems()
    for text, role in [(outcome, "outcome"), *((text, "predictor") for text in listed)]:
        with problems.gather():
            for term in terms_of(catalogue, text):
                for part in term.parts:
                    roles.setdefault(_as_drafted(catalogue, guesses, part.variable), role)
    scales = guesses.offered_scales
    if problems.found and scales:
        problems.add(f"Besides its columns, the model can name these scales: {listing(scales, 12)}.")
    problems.raise_any()
    return NamedModel(outcome, listed, roles)


def _one_by_one(catalogue: Catalogue, predictors: Sequence[str]) -> list[str]:
    """Commas part them, except within the name of a column."""
    pieces = []
    for text in predictors:
        pieces += [text] if catalogue.lookup(text) else text.split(",")
    return [piece.strip() for piece in pieces if piece.strip()]


def _as_drafted(catalogue: Catalogue, guesses: Guesses, variable: str) -> str:
    """A column may have been given in other letters, or by an alias."""
    found = catalogue.positions(variable)
    is_declared = variable in catalogue.study.scales or variable in catalogue.study.variables
    return variable if is_declared or len(found) != 1 else guesses.columns[found[0]].own_name
