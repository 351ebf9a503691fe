"""The sample on which a model is validated."""

from regpipe.data.cleaning.cleaned import Cleaned
from regpipe.data.sample.score import Scored
from regpipe.data.table import RawTable
from regpipe.stages.second_files import score_second_file
from regpipe.study.schema import Analysis
from regpipe.study.settings import DataFile


def run(
    cleaned: Cleaned, joined_tables: list[RawTable] | None, *, validation_file: DataFile, cleaning: Analysis
) -> Scored:
    return score_second_file(validation_file, "validation", cleaning, cleaned, joined_tables)
