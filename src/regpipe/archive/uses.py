"""What each model makes of each data file."""

from dataclasses import dataclass
from functools import cached_property

from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.cleaning.clean import cleaner_of, cleaner_of_second_file
from regpipe.data.cleaning.cleaned import Cleaned
from regpipe.data.cleaning.cleaner import Cleaner
from regpipe.data.cleaning.computing.computer import Computer
from regpipe.data.sample.score import Scored, score
from regpipe.data.table import RawTable
from regpipe.stages.analyses import participants
from regpipe.study.schema import SecondFile, Study


@dataclass(frozen=True)
class Use:
    """One model's use of one file."""

    model: str
    path: str
    catalogue: Catalogue
    cleaned: Cleaned
    computer: Computer  # which holds its scales and computed variables
    weighing: Computer  # the same, before any rows went for a weight of zero
    second_file: SecondFile | None = None  # the key that names it

    @cached_property
    def scored(self) -> Scored:
        return score(self.cleaned)

    @cached_property
    def named_levels(self) -> dict[str, set[str]]:
        """Those that the reports name: all that a model analyses, and the common ones of what is only described."""
        levels = {name: set(measure.levels) for name, measure in self.scored.measures.items()}
        for name, described in (participants.run(self.cleaned, self.scored) or {}).items():
            levels[name] |= set(described.counts or ()) - set(described.rare_answers)
        return levels


def find_uses(study: Study, tables: dict[str, RawTable]) -> list[Use]:
    """The first is of the study's main file."""
    main = study.data.path
    uses = []
    for model, spec in study.models.items():
        first = _use(model, main, cleaner_of(tables[main], study, model))
        uses.append(first)
        for key, path in spec.other_files.items():
            uses.append(_use(model, path, cleaner_of_second_file(tables[path], study, model, first.cleaned, key)))
    return uses


def _use(model: str, path: str, cleaner: Cleaner) -> Use:
    weighing = cleaner.computer
    cleaned = cleaner.run()
    return Use(model, path, cleaner.catalogue, cleaned, cleaner.computer, weighing, cleaner.second_file)
