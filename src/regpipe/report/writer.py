"""Running templates: each gets its view and the tools that put tables, figures and other templates in place."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from jinja2.environment import TemplateModule
from markupsafe import Markup, escape

from regpipe.report.document import Block, Figure, Heading
from regpipe.report.faults import blaming_templates
from regpipe.report.markup import MarkupError, parse_blocks, parse_text
from regpipe.report.sandbox import environment
from regpipe.report.tidy import TidyTable
from regpipe.report.views import view_module
from regpipe.report.worded_tables import worded_table
from regpipe.report.words import Words


class Sized(Protocol):
    """A chart, of which the text needs only the inches."""

    @property
    def width(self) -> float: ...

    @property
    def height(self) -> float: ...


class Writer:
    """Writes one part of a report, whose tables and figures have keys that start with `prefix`.

    `context` is what the views are built from. No template sees it.
    """

    def __init__(self, folder: Path, context: Any, words: Words, *, prefix: str, charts: Mapping[str, Sized]) -> None:
        self._folder = folder
        self._context = context
        self._words = words
        self._prefix = prefix
        self._charts = charts
        self._environment = environment(folder)
        self._placed: list[list[Block]] = []
        self._macros: dict[str, TemplateModule] = {}
        self.tools = {
            "words": words,
            "part": self._part,
            "macros_of": self._macros_of,
            "table": self._table,
            "figure": self._figure,
            "ref": self._ref,
            "place": self._place,
        }

    def blocks(self, name: str, *arguments: Any) -> list[Block]:
        with blaming_templates(self._folder, f"{name}.j2"):
            return parse_blocks(self._part(name, *arguments), self._placed)

    def _part(self, name: str, *arguments: Any) -> Markup:
        """A template's text, or nothing where the model does not call for it."""
        names = self._names(name, arguments)
        if names is None:
            return Markup()
        return Markup(self._environment.get_template(f"{name}.j2").render(names).strip())

    def _macros_of(self, name: str) -> TemplateModule:
        if name not in self._macros:
            self._macros[name] = self._environment.get_template(f"{name}.j2").make_module(self._names(name, ()))
        return self._macros[name]

    def _names(self, name: str, arguments: tuple[Any, ...]) -> dict[str, Any] | None:
        module = view_module(name)
        if module is None:
            return self.tools
        view = module.build(self._context, *arguments)
        return None if view is None else self.tools | vars(view)

    def _table(self, table: TidyTable, title: str, /, caller: Callable[[], str], **words: Any) -> Markup:
        key = f"{self._prefix}/{table.name}"
        return self._place([worded_table(table, key, title, caller(), self._words["tables"] | words)])

    def _figure(self, name: str, title: str, caller: Callable[[], str]) -> Markup:
        if name not in self._charts:
            raise MarkupError(f"there is no figure named {name}")
        chart = self._charts[name]
        figure = Figure(
            key=f"{self._prefix}/{name}",
            title=parse_text(escape(title)),
            note=parse_text(caller()),
            width=chart.width,
            height=chart.height,
        )
        return self._place([figure])

    def _ref(self, name: str) -> Markup:
        return Markup('<ref to="{}/{}"/>').format(self._prefix, name)

    def _place(self, blocks: list[Block], demote: bool = False) -> Markup:
        self._placed.append([_demoted(block) for block in blocks] if demote else blocks)
        return Markup('<placed n="{}"/>').format(len(self._placed) - 1)


def _demoted(block: Block) -> Block:
    return replace(block, level=block.level + 1) if isinstance(block, Heading) else block
