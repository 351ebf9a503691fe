"""The cases to predict, from the study file's list or from a file."""

from dataclasses import dataclass

from regpipe.data.cleaning.cleaned import Cleaned
from regpipe.data.sample.analysed import Sample
from regpipe.data.sample.score import Scored
from regpipe.data.table import RawTable
from regpipe.errors import refusal
from regpipe.models.listed_cases import listed_cases
from regpipe.models.model import Model
from regpipe.names import quote
from regpipe.stages.second_files import score_second_file
from regpipe.study.schema import Analysis
from regpipe.study.settings import DataFile


@dataclass(frozen=True)
class NewCases:
    sample: Sample
    file: Scored | None


def run(
    cleaned: Cleaned,
    model: Model,
    joined_tables: list[RawTable] | None,
    *,
    predict: list[dict[str, str]] | str,
    predict_file: DataFile | None,
    cleaning: Analysis,
) -> NewCases:
    if isinstance(predict, list):
        return NewCases(listed_cases(model, cleaning, predict), file=None)
    assert predict_file is not None
    file = score_second_file(predict_file, "predict", cleaning, cleaned, joined_tables)
    if not len(file.sample):
        raise refusal(f"No row of {quote(predict)} has every predictor, so none can be predicted.")
    return NewCases(file.sample, file)
