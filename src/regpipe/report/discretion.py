"""Results without what could identify someone: IDs, the values that rules list, write-ins and people's own rows."""

from collections import defaultdict
from dataclasses import replace

from regpipe.data.cleaning.disclosure import WITHHELD
from regpipe.data.records import Accounts, Changes, Computation, Exclusion, Measure
from regpipe.diagnostics.influence import Influence
from regpipe.inference.records import Unavailable
from regpipe.stages.analyses.description import Description
from regpipe.stages.analyses.predictions import Predictions
from regpipe.stages.results import Results
from regpipe.study.expressions.tree import walk


def discreet(results: Results) -> Results:
    """Every view is built from this alone, so a study's own templates keep the secrets too."""
    return _unnamed(results.with_rare_answers_pooled())


def _unnamed(results: Results) -> Results:
    groups = results.groups
    if groups:
        groups = replace(groups, results={level: _unnamed(within) for level, within in groups.results.items()})
    return replace(
        results,
        description=_description(results.description),
        influence=by_row(results.influence),
        predictions=_predictions(results.predictions) if results.predictions else None,
        groups=groups,
    )


def by_row(influence: Influence | Unavailable) -> Influence | Unavailable:
    if isinstance(influence, Unavailable):
        return influence
    outlier = influence.outlier
    return replace(
        influence,
        outlier=outlier if isinstance(outlier, Unavailable) else replace(outlier, case=str(outlier.row)),
        most_influential=[replace(case, case=str(case.row)) for case in influence.most_influential],
    )


def _predictions(predictions: Predictions) -> Predictions:
    return replace(predictions, first=[replace(case, case=str(case.row)) for case in predictions.first])


def _description(described: Description) -> Description:
    accounts = _accounts(described.accounts)
    measures = {name: _measure(measure) for name, measure in described.measures.items()}
    changes = public_changes(described.changes)
    return replace(
        described,
        accounts=accounts,
        measures=measures,
        changes=changes,
        computations=_computations(described.computations),
        computed_for_rules=_computations(described.computed_for_rules),
        first_rows=[],
    )


def _computations(computations: dict[str, Computation]) -> dict[str, Computation]:
    """A call that lists a withheld answer loses its mean and SD with it."""
    discreet = {}
    for name, made in computations.items():
        shown = set(walk(made.public))
        standards = {call: standard for call, standard in made.standards.items() if call in shown}
        unmatched = (WITHHELD,) * len(made.unmatched)
        discreet[name] = replace(made, expression=made.public, standards=standards, withheld=(), unmatched=unmatched)
    return discreet


def with_public_rules(results: Results) -> Results:
    described = results.description
    return replace(results, description=replace(described, accounts=_accounts(described.accounts)))


def _accounts(accounts: Accounts) -> Accounts:
    return replace(accounts, exclusions=tuple(map(_exclusion, accounts.exclusions)), repeated_ids=())


def _exclusion(exclusion: Exclusion) -> Exclusion:
    unmatched = (WITHHELD,) * len(exclusion.unmatched)
    return replace(exclusion, reason=exclusion.public_reason, rule=exclusion.public_rule, unmatched=unmatched)


def _measure(measure: Measure) -> Measure:
    """A level with cases in the model must be named. One without need not be."""
    return replace(
        measure,
        empty_levels=tuple(WITHHELD if level in measure.write_ins else level for level in measure.empty_levels),
        lost_reference=None if measure.lost_reference in measure.write_ins else measure.lost_reference,
    )


def public_changes(changes: dict[str, Changes]) -> dict[str, Changes]:
    """An answer that is common in one item of a scale is no write-in in the others."""
    public: dict[tuple[tuple[str, str | None], ...], set[str]] = defaultdict(set)
    for column in changes.values():
        public[tuple(column.recode.items())] |= column.public & column.recode.keys()
    return {
        name: _without_write_ins(column, column.public | public[tuple(column.recode.items())])
        for name, column in changes.items()
    }


def _without_write_ins(changes: Changes, public: set[str]) -> Changes:
    codes = {code: count for code, count in changes.missing_codes.items() if code in public}
    withheld_rows = sum(changes.missing_codes.values()) - sum(codes.values())
    if withheld_rows:
        codes[WITHHELD] = withheld_rows
    return replace(
        changes,
        missing_codes=codes,
        corrections={old: new for old, new in changes.corrections.items() if old in public},
        recode={old: new for old, new in changes.recode.items() if old in public},
        merged={level: spellings for level, spellings in changes.merged.items() if level in public},
        withheld_recodes=len(changes.recode.keys() - public),
    )
