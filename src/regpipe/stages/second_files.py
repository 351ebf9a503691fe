"""A model's other data files, which are cleaned and scored by the rules of its first."""

from regpipe.data.cleaning.clean import clean_second_file
from regpipe.data.cleaning.cleaned import Cleaned
from regpipe.data.joining.second_files import joined_second_table
from regpipe.data.sample.score import Scored, score
from regpipe.data.table import RawTable
from regpipe.errors import Problem, StudyError
from regpipe.names import quote
from regpipe.stages.preparation import table
from regpipe.study.schema import Analysis, SecondFile
from regpipe.study.settings import DataFile


def score_second_file(
    file: DataFile, key: SecondFile, cleaning: Analysis, first: Cleaned, joined_tables: list[RawTable] | None
) -> Scored:
    (name,) = cleaning.models
    try:
        as_read = table.run(data_file=file)
        joined = joined_second_table(as_read, file.path, joined_tables, cleaning, first.reading.joins)
        return score(clean_second_file(joined, cleaning, name, first, key))
    except StudyError as error:
        # Without their places, as the keys are sound for the first file.
        raise StudyError(
            *(Problem(f"In {quote(file.path)}: {problem.message}") for problem in error.problems)
        ) from None
