"""Finding and running templates. One in the study folder takes the place of regpipe's own."""

import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from jinja2.environment import TemplateModule
from jinja2.meta import find_referenced_templates
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup, escape

from regpipe.errors import RegpipeError, refusal
from regpipe.names import tidy
from regpipe.report import numbers, phrases
from regpipe.report.charts import Chart
from regpipe.report.document import Block, Figure, Heading
from regpipe.report.markup import MarkupError, parse_blocks, parse_text
from regpipe.report.tables import TableBuilder
from regpipe.report.tidy import TidyTable
from regpipe.report.views import view_module
from regpipe.report.worded_tables import worded_table
from regpipe.resources import ROOT, TEMPLATES, files_under

_FORMATS = (
    "fixed",
    "bounded",
    "share",
    "p_value",
    "statistic",
    "count",
    "percent",
    "exact",
    "amount",
    "known",
    "degrees",
    "beside",
)
_PHRASES = ("p_is", "is_", "symbols", "t_test", "f_test", "test", "bracket", "series", "opening", "each")


def _printable(value: Any) -> Any:
    return tidy(value) if type(value) is str and not value.isprintable() else value


@cache
def _environment(folder: Path, overrides: tuple[Path, ...]) -> SandboxedEnvironment:
    """`overrides` only keeps a warm process from missing a template that is new."""
    environment = SandboxedEnvironment(
        loader=jinja2.FileSystemLoader([folder / TEMPLATES, ROOT / TEMPLATES], encoding="utf-8-sig"),
        bytecode_cache=jinja2.FileSystemBytecodeCache(pattern="regpipe-%s.cache"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_printable,
        cache_size=0 if overrides else 400,
    )
    environment.globals |= {name: getattr(numbers, name) for name in (*_FORMATS, "style_for", "style_for_estimates")}
    environment.globals |= {name: getattr(phrases, name) for name in _PHRASES}
    return environment


def own_templates(folder: Path) -> list[Path]:
    """The files in a study's templates folder that a report uses: replacements, and whatever those include."""
    if folder.resolve() == ROOT:
        return []
    base = folder / TEMPLATES
    present = list(files_under(base))
    used = [file for file in present if (ROOT / TEMPLATES / file.relative_to(base)).is_file()]
    for file in (file for file in used if file.suffix not in (".css", ".toml")):  # grows as others are found
        with suppress(jinja2.TemplateSyntaxError):  # one that no report reaches may be broken
            names = list(find_referenced_templates(environment(folder).parse(file.read_text("utf-8-sig"))))
            named = [base / name for name in names if name] if all(names) else list(base.rglob("*.j2"))
            used += [other for other in dict.fromkeys(named) if other in present and other not in used]
    return used


def environment(folder: Path) -> SandboxedEnvironment:
    folder = folder.resolve()
    return _environment(folder, () if folder == ROOT else tuple(sorted((folder / TEMPLATES).rglob("*.j2"))))


@contextmanager
def blaming_templates(folder: Path, name: str) -> Iterator[None]:
    """A fault is the user's to mend only where the study has templates of its own."""
    try:
        yield
    except (RegpipeError, OSError) as error:
        if isinstance(error, jinja2.TemplateNotFound):
            raise refusal(f"The template {name} includes {error}, which does not exist.") from None
        raise
    except Exception as error:
        if not any((folder / TEMPLATES).rglob("*.j2")):
            raise
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.endswith(".j2")]
        place = f"{Path(frames[-1].filename).name}, line {frames[-1].lineno}," if frames else name
        raise refusal(
            f"The template {place} has a fault: {error}. Correct it in {TEMPLATES}. If a template there was copied "
            "from an earlier regpipe, copy it again."
        ) from None


class Writer:
    """Runs templates for one part of a report, whose tables and figures have keys that start with `prefix`.

    `source` is what the views are built from.
    """

    def __init__(
        self, folder: Path, prefix: str, charts: dict[str, Chart], context: dict[str, Any], source: Any
    ) -> None:
        self.folder, self.prefix, self.charts = folder, prefix, charts
        self._source = source
        self._placed: list[list[Block]] = []
        self._macros: dict[str, TemplateModule] = {}
        self._environment = environment(folder)
        self._words = context["words"]
        self._tools = {
            "words": self._words,
            "part": self._part,
            "macros_of": self._macros_of,
            "table": self._table,
            "figure": self._figure,
            "ref": self._ref,
            "place": self._place,
        }
        self._legacy = context | self._tools | {"charts": charts, "table": self._legacy_table}

    def blocks(self, name: str) -> list[Block]:
        with blaming_templates(self.folder, f"{name}.j2"):
            return parse_blocks(self._part(name), self._placed)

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
            return self._legacy | {"arguments": arguments}
        view = module.build(self._source, *arguments)
        return None if view is None else self._tools | vars(view)

    def _table(self, table: TidyTable, title: str, /, caller: Callable[[], str], **words: Any) -> Markup:
        key = f"{self.prefix}/{table.name}"
        return self._place([worded_table(table, key, title, caller(), self._words["tables"] | words)])

    def _ref(self, name: str) -> Markup:
        return Markup('<ref to="{}/{}"/>').format(self.prefix, name)

    def _place(self, blocks: list[Block], demote: bool = False) -> Markup:
        self._placed.append([replace(b, level=b.level + demote) if isinstance(b, Heading) else b for b in blocks])
        return Markup('<placed n="{}"/>').format(len(self._placed) - 1)

    def _legacy_table(
        self, name: str, title: str, columns: Sequence[Any], caller: Callable[[TableBuilder], str]
    ) -> Markup:
        builder = TableBuilder(columns)
        note = caller(builder)
        return self._place([builder.build(f"{self.prefix}/{name}", title, note)])

    def _figure(self, name: str, title: str, caller: Callable[[], str]) -> Markup:
        if name not in self.charts:
            raise MarkupError(f"there is no figure named {name}")
        chart, key = self.charts[name], f"{self.prefix}/{name}"
        return self._place([Figure(key, parse_text(escape(title)), parse_text(caller()), chart.width, chart.height)])
