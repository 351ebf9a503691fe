"""What each model makes of each data file."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.cleaning.clean import clean, clean_second_file
from regpipe.data.cleaning.cleaned import Cleaned
from regpipe.data.cleaning.exclusion import Applied, all_cases, apply_rules
from regpipe.data.sample.score import score
from regpipe.data.table import RawTable
from regpipe.errors import Problems
from regpipe.study.schema import SecondFile, Study


@dataclass(frozen=True)
class Use:
    """One model's use of one file."""

    model: str
    path: str
    second_file: SecondFile | None  # the key that names it
    catalogue: Catalogue
    cleaned: Cleaned
    kept: np.ndarray  # the rows that the rules leave, with those of weight zero
    applied: list[Applied]

    @cached_property
    def analysed_levels(self) -> dict[str, tuple[str, ...]]:
        return {name: measure.levels for name, measure in score(self.cleaned).measures.items()}


def find_uses(study: Study, tables: dict[str, RawTable]) -> list[Use]:
    catalogues, uses = {path: Catalogue(study, table) for path, table in tables.items()}, []
    for model, spec in study.models.items():
        first = clean(tables[study.data.path], study, model)
        for key, path in [(None, study.data.path), *spec.other_files.items()]:
            catalogue = catalogues[path]
            cleaned = clean_second_file(tables[path], study, model, first, key) if key else first
            cases, applied = apply_rules(catalogue, model, all_cases(catalogue, Problems()), Problems(), key)
            uses.append(Use(model, path, key, catalogue, cleaned, cases.rows, applied))
    return uses
