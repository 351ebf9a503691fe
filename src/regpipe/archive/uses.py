"""What each model makes of each data file."""

from dataclasses import dataclass
from functools import cached_property

from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.cleaning.clean import clean, clean_second_file
from regpipe.data.cleaning.cleaned import Cleaned
from regpipe.data.sample.score import score
from regpipe.data.table import RawTable
from regpipe.study.schema import SecondFile, Study


@dataclass(frozen=True)
class Use:
    """One model's use of one file."""

    model: str
    path: str
    catalogue: Catalogue
    cleaned: Cleaned
    second_file: SecondFile | None = None  # the key that names it

    @cached_property
    def analysed_levels(self) -> dict[str, tuple[str, ...]]:
        return {name: measure.levels for name, measure in score(self.cleaned).measures.items()}


def find_uses(study: Study, tables: dict[str, RawTable]) -> list[Use]:
    """The first is of the study's main file."""
    catalogues = {path: Catalogue(study, table) for path, table in tables.items()}
    main = study.data.path
    uses = []
    for model, spec in study.models.items():
        first = clean(tables[main], study, model)
        uses.append(Use(model, main, catalogues[main], first))
        for key, path in spec.other_files.items():
            second = clean_second_file(tables[path], study, model, first, key)
            uses.append(Use(model, path, catalogues[path], second, second_file=key))
    return uses
