"""What each scale and computed variable is made of, and the order in which to make them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter

from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.cleaning.computing.binding import bound_expression
from regpipe.data.cleaning.scale_keys import scale_key
from regpipe.data.records import ScaleKey
from regpipe.errors import Problems
from regpipe.names import quote
from regpipe.study.expressions.tree import Expression, Text, names_in, walk


@dataclass(frozen=True)
class Definitions:
    scales: dict[str, ScaleKey] = field(default_factory=dict)
    expressions: dict[str, Expression] = field(default_factory=dict)  # one in a rule goes by its own text
    named: tuple[str, ...] = ()  # the expressions under `compute`
    faulty: set[str] = field(default_factory=set)  # names whose problems are on record, and that cannot be made

    def makes(self, name: str) -> bool:
        return name in self.scales or name in self.expressions

    def inputs_of(self, name: str) -> list[str]:
        if name in self.scales:
            return [item.name for item in self.scales[name].items]
        return names_in(self.expressions[name]) if name in self.expressions else []

    def reached_from(self, names: Iterable[str]) -> list[str]:
        """Those names, and all that they are made of, down to the columns."""
        reached = dict.fromkeys(names)
        waiting = list(reached)
        for name in waiting:  # grows as inputs are found
            new = [source for source in self.inputs_of(name) if source not in reached]
            reached |= dict.fromkeys(new)
            waiting += new
        return waiting

    def steps_to(self, names: Iterable[str]) -> list[str]:
        """The scales and computed variables that they need: each after its inputs, and otherwise as written."""
        graph = {name: self.inputs_of(name) for name in self.reached_from(names)}
        steps = list(filter(self.makes, TopologicalSorter(graph).static_order()))
        ranks = {name: rank for rank, name in enumerate(self.expressions)}
        for name in steps:
            ranks[name] = max(ranks.get(other, -1) for other in (name, *graph[name]))
        return sorted(steps, key=ranks.__getitem__)

    def words_typed_for(self, name: str) -> list[str]:
        """Those that a computed variable may take as its value. They are the author's, and no one's write-in."""
        trees = [self.expressions[step] for step in self.reached_from([name]) if step in self.expressions]
        return [node.value for tree in trees for node in walk(tree) if isinstance(node, Text)]

    def given(self, names: Iterable[str]) -> "Definitions":
        """For a file that has columns of these names."""
        skipped = set(names)
        return replace(self, expressions={name: tree for name, tree in self.expressions.items() if name not in skipped})


def define(catalogue: Catalogue, problems: Problems) -> Definitions:
    """Checks them all, whether or not a model uses them."""
    catalogue.check_declarations(problems)
    definitions = Definitions(
        scales={name: scale_key(catalogue, name, problems) for name in catalogue.study.scales},
        named=tuple(catalogue.study.compute),
    )
    for name, text in catalogue.study.compute.items():
        definitions.faulty.add(name)
        with problems.gather("compute", name, context=context_of(name)):
            definitions.expressions[name] = bound_expression(catalogue, text)
            definitions.faulty.remove(name)
    _remove_cycles(definitions, problems)
    return definitions


def context_of(name: str) -> str:
    """How a message about a computed variable opens."""
    return f"To compute {quote(name)}: "


def _remove_cycles(definitions: Definitions, problems: Problems) -> None:
    while cycle := _a_cycle(definitions):
        first = next(name for name in definitions.expressions if name in cycle)
        start = cycle.index(first)
        path = ", which needs ".join(map(quote, [*cycle[start + 1 :], *cycle[: start + 1]]))
        fix = "Write one of them in terms of columns." if len(cycle) > 1 else "Give the result a new name."
        problems.add(f"{quote(first)} cannot be computed, as it needs {path}. {fix}", "compute", first)
        del definitions.expressions[first]
        definitions.faulty.add(first)


def _a_cycle(definitions: Definitions) -> list[str]:
    """Each name needs the next, and the last needs the first."""
    try:
        definitions.steps_to(definitions.expressions)
    except CycleError as error:
        return error.args[1][:0:-1]
    return []
