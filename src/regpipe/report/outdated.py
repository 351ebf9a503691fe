"""Refuses templates that were written for regpipe 0.1.0 or 0.2.0, which gave every template the whole results."""

from functools import lru_cache
from pathlib import Path

from jinja2 import Environment, nodes
from jinja2.meta import find_referenced_templates

from regpipe.errors import Problems
from regpipe.names import listing
from regpipe.report.sandbox import environment
from regpipe.report.templates import is_built_in, parsed, referenced, study_files, used_templates, with_included
from regpipe.report.views import view_module, view_names
from regpipe.resources import ROOT, TEMPLATES

# What took the place of each file that is gone.
_SUCCESSORS = {
    "evidence.j2": "the files in evidence/",
    "results/side_by_side.j2": "results/outcomes.j2, results/groups.j2, results/selected.j2 and words.toml",
}
# Where the sentences of a file went, if not to the parts that it now takes in.
_MOVED_TO = {
    "macros.j2": ["notes.j2", "headline.j2", "standing.j2", "variance.j2", "the files in terms/"],
    "results/enter.j2": [
        f"results/{part}.j2" for part in ("term_tests", "plain_words", "equation", "coefficients", "plane")
    ],
}

_EARLIER_NAMES = frozenset(
    """
    alpha changes charts checksum cites coding comparable cutoffs described doubling effect_size fit fits formula full
    label labels level name options outcome overviews percent_change reading results sections small_levels software
    spec study unequal_share wrongly_keyed
    bracket degrees f_test known p_value statistic style_for style_for_estimates symbols t_test test
    """.split()  # noqa: SIM905
)
_EARLIER_MACROS = frozenset(
    """
    alpha_is at_zero_point coding_note density_note errors_note estimate headline interval moderation n_note overall
    reliability robustness_sentence shows_nothing subject term_test variance weights_note zero_point
    """.split()  # noqa: SIM905
)
_NEW_TOOLS = frozenset({"part", "macros_of"})


def refuse_outdated_templates(folder: Path) -> None:
    _refuse_outdated(folder, environment(folder))


@lru_cache(maxsize=4)
def _refuse_outdated(folder: Path, sandbox: Environment) -> None:
    """`sandbox` is a new one whenever a template changes, so that many models need only one look."""
    base = folder / TEMPLATES
    files = {file.relative_to(base).as_posix(): file for file in study_files(folder) if file.suffix == ".j2"}
    additions = [file for name, file in files.items() if not is_built_in(name)]
    used = used_templates(folder)
    problems = Problems()
    for name, file in files.items():
        if is_built_in(name):
            step = _step_for_override(name, [parsed(each) for each in with_included(base, [file], among=additions)])
        elif name in _SUCCESSORS or file not in used:
            step = _step_for_unused(name, parsed(file))
        else:
            continue
        if step:
            problems.add(f"{(TEMPLATES / name).as_posix()} {step}")
    problems.raise_any()


def _step_for_override(name: str, templates: list[nodes.Template]) -> str | None:
    """`templates` holds the override, and the study's additions that it includes."""
    included = [other for template in templates for other in _included_without_view(template)]
    if _is_earlier(templates, view_names(name.removesuffix(".j2"))):
        step = f"Copy the new {name} from {ROOT / TEMPLATES}, and make your edits again."
        moved_to = _MOVED_TO.get(name) or _parts_of(name)
        if moved_to:
            step += f" Your sentence may now be in {listing(moved_to, most=20)}: if so, copy that file instead."
        return f"was written for an earlier regpipe. {step}"
    if included:
        part = included[0].removesuffix(".j2")
        return f'includes {part}.j2, which then lacks its names. Write {{{{ part("{part}") }}}} in its place.'
    return None


def _step_for_unused(name: str, template: nodes.Template) -> str | None:
    if name in _SUCCESSORS:
        return (
            f"was written for an earlier regpipe. Its place was taken by {_SUCCESSORS[name]}. Copy those that you "
            f"need from {ROOT / TEMPLATES}, make your edits again, and move the old file out of {TEMPLATES}."
        )
    if _is_earlier([template], shown=[]):
        return (
            "was written for an earlier regpipe, and no template includes it. Make its edits again in copies of the "
            f"files in {ROOT / TEMPLATES}, and move it out of {TEMPLATES}."
        )
    return None


def _is_earlier(templates: list[nodes.Template], shown: list[str]) -> bool:
    """One that uses anything new is a current template with a slip, which a run reports with its line."""
    names = _free_names(templates)
    if names & (_NEW_TOOLS | (set(shown) - _EARLIER_NAMES)):
        return False
    return bool(names & (_EARLIER_NAMES - set(shown))) or any(map(_has_earlier_idiom, templates))


def _free_names(templates: list[nodes.Template]) -> set[str]:
    """Those that the templates use and do not themselves define."""
    used, defined = set(), set()
    for template in templates:
        for name in template.find_all(nodes.Name):
            if name.ctx == "load":
                used.add(name.name)
            else:
                defined.add(name.name)
        defined |= {macro.name for macro in template.find_all(nodes.Macro)}
    return used - defined


def _has_earlier_idiom(template: nodes.Template) -> bool:
    tables = [block for block in template.find_all(nodes.CallBlock) if _is_named(block.call.node, {"table"})]
    builds_rows = any(table.args for table in tables)
    return builds_rows or bool(_included_without_view(template)) or bool(_shared_macros(template) & _EARLIER_MACROS)


def _included_without_view(template: nodes.Template) -> list[str]:
    """regpipe's templates that it includes or imports, although only `part` would give them their names."""
    names = [name for name in find_referenced_templates(template) if name]
    return [name for name in names if name in _SUCCESSORS or view_module(name.removesuffix(".j2"))]


def _shared_macros(template: nodes.Template) -> set[str]:
    """Those that it takes from macros.j2."""
    source = nodes.Const("macros.j2")
    aliases = {node.target for node in template.find_all(nodes.Import) if node.template == source}
    macros = {node.attr for node in template.find_all(nodes.Getattr) if _is_named(node.node, aliases)}
    for node in template.find_all(nodes.FromImport):
        if node.template == source:
            macros |= {name if isinstance(name, str) else name[0] for name in node.names}
    return macros


def _is_named(node: nodes.Node, names: set[str]) -> bool:
    return isinstance(node, nodes.Name) and node.name in names


def _parts_of(name: str) -> list[str]:
    names = referenced(parsed(ROOT / TEMPLATES / name))
    return [part for part in dict.fromkeys(names) if part and part not in ("macros.j2", "notes.j2")]
