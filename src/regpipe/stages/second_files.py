"""A model's other data files, which are cleaned and scored by the rules of its first."""

from regpipe.data.cleaning.clean import clean_second_file
from regpipe.data.cleaning.cleaned import Cleaned
from regpipe.data.sample.score import Scored, score
from regpipe.names import quote
from regpipe.stages.preparation import table
from regpipe.stages.refusals import prefixed
from regpipe.study.schema import Analysis, SecondFile
from regpipe.study.settings import DataFile


def score_second_file(file: DataFile, key: SecondFile, cleaning: Analysis, first: Cleaned) -> Scored:
    (name,) = cleaning.models
    with prefixed(f"In {quote(file.path)}: "):
        return score(clean_second_file(table.run(data_file=file), cleaning, name, first, key))
