"""Which files in a study's templates folder a report uses."""

from pathlib import Path

import jinja2
from jinja2 import nodes
from jinja2.meta import find_referenced_templates

from regpipe.resources import ROOT, TEMPLATES, files_under


def is_built_in(name: str | Path) -> bool:
    return (ROOT / TEMPLATES / name).is_file()


def study_files(folder: Path) -> list[Path]:
    return [] if folder.resolve() == ROOT else files_under(folder / TEMPLATES)


def used_templates(folder: Path) -> list[Path]:
    """The replacements for regpipe's files, and whatever those include."""
    base = folder / TEMPLATES
    present = study_files(folder)
    return with_included(base, [file for file in present if is_built_in(file.relative_to(base))], among=present)


def with_included(base: Path, files: list[Path], *, among: list[Path]) -> list[Path]:
    found = list(files)
    for file in found:  # grows as others are found
        if file.suffix in (".css", ".toml"):
            continue
        names = referenced(parsed(file))
        if None in names:
            included = [other for other in among if other.suffix == ".j2"]
        else:
            included = [other for other in among if other.relative_to(base).as_posix() in names]
        found += [other for other in included if other not in found]
    return found


def parsed(file: Path) -> nodes.Template:
    """Empty for a file that cannot be parsed. A report that reaches it says what is wrong."""
    try:
        return jinja2.Environment().parse(file.read_text("utf-8-sig"))
    except (jinja2.TemplateSyntaxError, UnicodeDecodeError):
        return nodes.Template([])


def referenced(template: nodes.Template) -> list[str | None]:
    """The files that it includes, imports or takes as parts. None stands for a name that it works out as it runs."""
    names = list(find_referenced_templates(template))
    for call in template.find_all(nodes.Call):
        if isinstance(call.node, nodes.Name) and call.node.name in ("part", "macros_of") and call.args:
            names += _files_named(call.args[0])
    return names


def _files_named(name: nodes.Expr) -> list[str | None]:
    """A name that starts with one of regpipe's folders, as in "evidence/" ~ check, means that folder's files."""
    if isinstance(name, nodes.Const):
        return [f"{name.value}.j2"]
    if isinstance(name, nodes.Concat) and isinstance(start := name.nodes[0], nodes.Const):
        built_in = [file.relative_to(ROOT / TEMPLATES).as_posix() for file in files_under(ROOT / TEMPLATES)]
        if matching := [file for file in built_in if file.startswith(str(start.value))]:
            return list(matching)
    return [None]
