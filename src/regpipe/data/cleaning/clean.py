"""The clean stage: a study's keys, resolved against its data file or a second one, and applied."""

from collections.abc import Iterable

from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.cleaning.cleaned import Cleaned
from regpipe.data.cleaning.cleaner import Cleaner
from regpipe.data.cleaning.computing.definitions import define
from regpipe.data.cleaning.computing.inputs import Dataset
from regpipe.data.cleaning.recipe import for_second_file, resolve
from regpipe.data.records import Recipe
from regpipe.data.table import RawTable
from regpipe.errors import Problems, refusal
from regpipe.names import quote
from regpipe.study.expressions.tree import functions_in
from regpipe.study.schema import Analysis, SecondFile


def clean(table: RawTable, study: Analysis, model: str, *, identifying: Iterable[str] = ()) -> Cleaned:
    """Where `study` holds only some of the models, `identifying` must be the `identifying_columns` of them all."""
    return cleaner_of(table, study, model, identifying=identifying).run()


def clean_second_file(table: RawTable, study: Analysis, model: str, first: Cleaned, key: SecondFile) -> Cleaned:
    return cleaner_of_second_file(table, study, model, first, key).run()


def cleaner_of(table: RawTable, study: Analysis, model: str, *, identifying: Iterable[str] = ()) -> Cleaner:
    catalogue = Catalogue(study, table, identifying)
    problems = Problems()
    definitions = define(catalogue, problems)
    recipe = resolve(catalogue, definitions, model, problems)
    return Cleaner(Dataset(catalogue, definitions), model, recipe, problems)


def cleaner_of_second_file(table: RawTable, study: Analysis, model: str, first: Cleaned, key: SecondFile) -> Cleaner:
    """By the rules of the first file. It need not have its ID column, and may have a column for a computed variable."""
    headers = {column.name for column in table.columns}
    compute = {name: text for name, text in study.compute.items() if name not in headers}
    study = study.model_copy(update={"compute": compute})
    catalogue = Catalogue(study, table)
    if study.data.id and not catalogue.has_column(study.data.id):
        without_id = study.data.model_copy(update={"id": None})
        catalogue = Catalogue(study.model_copy(update={"data": without_id}), table)
    definitions = first.definitions.given(headers)
    recipe = for_second_file(first.recipe, definitions, key)
    if key == "predict" and study.models[model].other_files[key] != study.data.path:
        _refuse_group_means(recipe)
    dataset = Dataset(catalogue, definitions, is_second_file=True)
    return Cleaner(dataset, model, recipe, Problems(), first=first, second_file=key)


def _refuse_group_means(recipe: Recipe) -> None:
    for name, expression in recipe.computed.items():
        if "group_mean" in functions_in(expression):
            raise refusal(
                f"{quote(name)} takes the mean of a group, and the cases to predict may not be all of theirs. "
                f"Give this file a column named {quote(name)}."
            )
