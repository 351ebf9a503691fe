"""The table of the full model beside each selected one."""

from dataclasses import dataclass

from regpipe.report.context import FitContext
from regpipe.report.tidy import TidyTable, Word
from regpipe.report.views.side_by_side import side_by_side


@dataclass(frozen=True)
class View:
    outcome: str
    models: TidyTable  # methods that arrive at the same model share its columns


def build(context: FitContext) -> View | None:
    selections = context.results.others["selection"]
    if not selections:
        return None
    methods_by_terms: dict[tuple[str, ...], list[str]] = {}
    for method, selection in selections.items():
        methods_by_terms.setdefault(tuple(selection.selected), []).append(method)
    headed_fits = [(Word("full"), context.fit)]
    headed_fits += [(Word("methods", (methods,)), selections[methods[0]].fit) for methods in methods_by_terms.values()]
    return View(context.outcome, side_by_side(context, "selected", headed_fits, criteria=True))
