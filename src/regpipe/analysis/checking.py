"""Finding every problem of a study at once, without running it."""

from collections.abc import Callable
from pathlib import Path

from regpipe.data.records import Accounts, Join
from regpipe.errors import Problems, StudyError
from regpipe.stages.lazy import Stages
from regpipe.study.load import salvage_study
from regpipe.study.overrides import NO_OVERRIDES, Overrides, load_overridden
from regpipe.study.settings import Settings, model_settings, study_settings


def check_study(
    folder: Path, overrides: Overrides = NO_OVERRIDES, on_join: Callable[[Join], None] | None = None
) -> dict[str, Accounts]:
    """Where the study file itself has faults, the sound part of it is still checked against the data.

    `on_join` hears of each join even if problems follow, as few matches may be their cause.
    """
    problems = Problems()
    try:
        file = load_overridden(folder, overrides)
    except StudyError as error:
        problems.found += error.problems
        salvaged = None if overrides else salvage_study(folder)
        if salvaged is None:
            raise
        file = salvaged
    study = file.study
    of_study = study_settings(study, file.folder, checksums={})
    accounts = {}
    with problems.gather("data", "path"):
        whole = Stages(of_study)
        read = {stage: getattr(whole, stage) for stage in ("table", "joined_tables", "joined")}
        if on_join and whole.joined:
            for join in whole.joined.joins:
                on_join(join)
        for name, spec in study.models.items():
            with problems.gather("models", name):
                shared = Stages(model_settings(study, name, of_study), **read)
                accounts[name] = shared.scored.accounts
                for outcome in spec.all_outcomes:
                    _check_outcome(shared, shared.settings | {"outcome": outcome}, problems)
    try:
        problems.raise_any()
    except StudyError as error:
        raise file.placed(error) from None
    return accounts


def _check_outcome(shared: Stages, settings: Settings, problems: Problems) -> None:
    with problems.gather("models", settings["name"]):
        Stages(settings, joined_tables=shared.joined_tables, cleaned=shared.cleaned, scored=shared.scored).check()
