"""The columns that a model uses, in the rows that no rule excludes."""

from regpipe.data.cleaning.clean import clean
from regpipe.data.cleaning.cleaned import Cleaned
from regpipe.data.joining.join import Added, extended
from regpipe.data.table import RawTable
from regpipe.study.schema import DataSpec, ModelSpec, ParticipantsSpec, ScaleSpec, VariableSpec
from regpipe.study.settings import cleaning_study


def run(
    table: RawTable,
    joined: Added | None,
    *,
    name: str,
    data: DataSpec,
    compute: dict[str, str],
    exclude: dict[str, str],
    variables: dict[str, VariableSpec],
    scales: dict[str, ScaleSpec],
    participants: ParticipantsSpec,
    keeps_ids: bool,
    identifying_columns: list[str],
    sample: ModelSpec,
) -> Cleaned:
    study = cleaning_study(
        name=name,
        data=data,
        compute=compute,
        exclude=exclude,
        variables=variables,
        scales=scales,
        participants=participants,
        keeps_ids=keeps_ids,
        sample=sample,
    )
    return clean(extended(table, joined), study, name, identifying=identifying_columns)
