"""regpipe's templates hold only words, their manual is current, and a study's own are run or clearly refused."""

import re
import runpy
import subprocess
import sys
from collections import defaultdict
from dataclasses import fields

import jinja2
import pytest
from jinja2 import nodes
from jinja2.meta import find_undeclared_variables

from regpipe.errors import StudyError
from regpipe.report.document import plain_text
from regpipe.report.sandbox import HELPERS, environment
from regpipe.report.sections import Options, write_section
from regpipe.report.templates import used_templates
from regpipe.report.views import view_module, view_names
from regpipe.report.words import load_words
from regpipe.report.writer import Writer
from support import MODEL, ROOT, pipeline, regpipe, write_study

REFERENCE = runpy.run_path(str(ROOT / "scripts/template_reference.py"))
PAGE = (ROOT / "docs/templates.md").read_text("utf-8")
SOURCES = {name: (ROOT / f"reports/templates/{name}.j2").read_text("utf-8") for name in REFERENCE["template_names"]()}
WORDS = load_words(ROOT)
TOOLS = set(Writer(ROOT, None, WORDS, prefix="", charts={}).tools)

ARITHMETIC = (nodes.Add, nodes.Sub, nodes.Mul, nodes.Div, nodes.FloorDiv, nodes.Mod, nodes.Pow, nodes.Neg, nodes.Slice)
WORD_FILTERS = {"capitalize", "first", "join", "last", "length", "lower", "replace", "trim", "upper"}
READING_METHODS = {"items", "get"}
LOOP_ATTRIBUTES = {"first", "last", "index", "length"}


def parse(source):
    return jinja2.Environment().parse(source)


def is_name(node, *names):
    return isinstance(node, nodes.Name) and node.name in names


def records(name):
    module = view_module(name)
    return REFERENCE["records_of"](module) if module else []


def free_names(tree):
    """Jinja counts a name that is set in a branch as free."""
    assigned = {node.target.name for node in tree.find_all(nodes.Assign) if isinstance(node.target, nodes.Name)}
    return find_undeclared_variables(tree) - assigned


def borrowed_macros(tree):
    calls = [call for call in tree.find_all(nodes.Call) if is_name(call.node, "macros_of")]
    return {macro.name for call in calls for macro in parse(SOURCES[call.args[0].value]).find_all(nodes.Macro)}


def counts_of(name):
    module = view_module(name)
    return {field.name for field in fields(module.View) if field.type is int} if module else set()


def only_chooses_words(comparison, counts):
    """It asks which of some choices was made, or whether there are several of something."""
    operand = comparison.ops[0]
    if operand.op in ("eq", "ne", "in", "notin"):
        return operand.expr != nodes.Const(0)
    left = comparison.expr
    is_length = "length" in (getattr(left, "name", None), getattr(left, "attr", None))
    return (is_length or is_name(left, *counts)) and comparison.ops == [nodes.Operand("gt", nodes.Const(1))]


def logic_in(name, tree):
    for node in tree.find_all(ARITHMETIC):
        yield f"line {node.lineno}: arithmetic"
    for node in tree.find_all(nodes.Filter):
        if node.name not in WORD_FILTERS:
            yield f"line {node.lineno}: the filter {node.name}"
    for node in tree.find_all(nodes.For):
        if node.test:
            yield f"line {node.lineno}: a filtered loop"
    for node in tree.find_all(nodes.Compare):
        if not only_chooses_words(node, counts_of(name)):
            yield f"line {node.lineno}: a comparison"
    for node in tree.find_all(nodes.Test):
        if node.name != "none":
            yield f"line {node.lineno}: the test {node.name}"
    callable_attributes = READING_METHODS | borrowed_macros(tree)
    for node in tree.find_all(nodes.Call):
        if is_name(node.node, "namespace"):
            yield f"line {node.lineno}: a namespace"
        if isinstance(node.node, nodes.Getattr) and node.node.attr not in callable_attributes:
            yield f"line {node.lineno}: the method {node.node.attr}"


def unknown_names_in(name, tree):
    for unknown in free_names(tree) - {*view_names(name), *HELPERS, *TOOLS}:
        yield f"unknown name {unknown}"
    attributes = {field.name for record in records(name) for field in fields(record)}
    attributes |= READING_METHODS | borrowed_macros(tree)
    for node in tree.find_all(nodes.Getattr):
        if is_name(node.node, "loop"):
            known = LOOP_ATTRIBUTES
        elif is_name(node.node, "words"):
            known = WORDS
        elif isinstance(node.node, nodes.Getattr) and is_name(node.node.node, "words"):
            known = WORDS.get(node.node.attr, ())
        else:
            known = attributes
        if node.attr not in known:
            yield f"line {node.lineno}: unknown attribute {node.attr}"
    for call in tree.find_all(nodes.Call):
        if is_name(call.node, "part") and isinstance(call.args[0], nodes.Const) and call.args[0].value not in SOURCES:
            yield f"line {call.lineno}: unknown part {call.args[0].value}"


def faults_in(name, source):
    tree = parse(source)
    faults = [f"line {number}: too long" for number, line in enumerate(source.splitlines(), 1) if len(line) > 120]
    if not re.match(r"\{#- .* -#\}\n", source):
        faults.append("no opening comment")
    faults += logic_in(name, tree)
    faults += unknown_names_in(name, tree)
    faults += [f"unused field {field}" for field in set(view_names(name)) - free_names(tree)]
    return faults


def unused_record_fields(sources):
    """A record may serve several templates, each of which uses only some of it."""
    used = defaultdict(set)
    for name, source in sources.items():
        for record in records(name):
            used[record] |= {node.attr for node in parse(source).find_all(nodes.Getattr)}
    return [
        f"{record.__name__}.{field.name}"
        for record, attributes in used.items()
        for field in fields(record)
        if field.name not in attributes
    ]


@pytest.mark.parametrize("name", SOURCES)
def test_a_template_holds_only_words_and_the_names_of_its_view(name):
    assert faults_in(name, SOURCES[name]) == []


def test_no_field_of_a_record_is_unused():
    assert unused_record_fields(SOURCES) == []


@pytest.mark.parametrize(
    ("planted", "fault"),
    [
        ("x" * 121, "too long"),
        ("{{ differing.append('x') }}", "the method append"),
        ("{% set total = namespace(rows=0) %}", "a namespace"),
        ("{{ rows_read - rows_excluded }}", "arithmetic"),
        ("{{ differing[:3] }}", "arithmetic"),
        ("{% if share_incomplete < 0.05 %}few{% endif %}", "a comparison"),
        ("{% if share_incomplete > 1 %}many{% endif %}", "a comparison"),
        ("{% if share_incomplete == 0 %}no{% endif %}", "a comparison"),
        ("{% if share_incomplete is lt(0.05) %}few{% endif %}", "the test lt"),
        ("{{ exclusions|selectattr('rows') }}", "the filter selectattr"),
        ("{{ differing|sort }}", "the filter sort"),
        ("{% for exclusion in exclusions if exclusion.rows %}{% endfor %}", "a filtered loop"),
        ("{% if people %}{{ peopel }}{% endif %}", "unknown name peopel"),
        ("{% for exclusion in exclusions %}{{ exclusion.raeson }}{% endfor %}", "unknown attribute raeson"),
        ("{{ words.errors.hc2 }}", "unknown attribute hc2"),
        ("{{ part('method/smaple') }}", "unknown part method/smaple"),
    ],
)
def test_a_planted_fault_is_found(planted, fault):
    found = faults_in("method/sample", SOURCES["method/sample"] + planted)
    assert any(each.endswith(fault) for each in found), found


def test_a_field_that_loses_its_sentence_is_found():
    source = SOURCES["method/sample"]
    assert faults_in("method/sample", source.replace("count(cases)", "'many'")) == ["unused field cases"]
    assert unused_record_fields({"method/sample": source.replace("exclusion.rows", "0")}) == ["Exclusion.rows"]


def test_the_reference_is_current():
    assert REFERENCE["current_page"]() == PAGE, "run scripts/template_reference.py"


def test_every_helper_is_documented_and_used():
    manual = PAGE.partition("## Helpers")[2].partition("## Reference")[0]
    used = set().union(*(free_names(parse(source)) for source in SOURCES.values()))
    assert [name for name in (*HELPERS, *TOOLS) if not re.search(rf"[`(]{name}[(.]", manual)] == []
    assert {*HELPERS, *TOOLS} - used == set()


def test_the_helpers_give_what_the_manual_shows():
    examples = re.findall(r"^\| `(.*?)` \| (.*?) \| .* \|$", PAGE.partition("## Helpers")[2], re.MULTILINE)
    assert len(examples) == len(HELPERS)
    for example, shown in examples:
        printed = environment(ROOT).from_string("{{ " + example + " }}").render()
        assert re.sub("</?keep>", "", re.sub("</?i>", "*", printed)) == shown


def test_the_write_up_loads_no_statistics():
    modules = ["assemble", "views.report", "views.overview", "views.provenance.reading", "views.references"]
    code = "".join(f"import regpipe.report.{module}\n" for module in modules) + "import sys; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"numpy", "pyarrow", "scipy", "pandas", "regpipe.models", "regpipe.analysis"} & set(loaded) == set()


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    body = "exclude: {Withdrew P002: 'who in [P002]'}\n" + MODEL
    return pipeline(write_study(tmp_path_factory.mktemp("study"), body, settings="id: who")).results


def save_templates(folder, files):
    for name, text in files.items():
        file = folder / "reports/templates" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, "utf-8")


@pytest.fixture
def method_with(fitted, tmp_path):
    """The text of the Method section, in a study with these files in its templates folder."""

    def method(files):
        save_templates(tmp_path, files)
        section = write_section(tmp_path, "main", {"main": fitted}, Options(full=False, case_data=True, seed=1))
        return "\n".join(plain_text(block.text) for block in section.method)

    return method


@pytest.fixture
def refusal_of(method_with):
    def refusal(files):
        with pytest.raises(StudyError) as raised:
            method_with(files)
        return str(raised.value)

    return refusal


def test_the_manuals_example(method_with):
    (example,) = re.findall(r"```jinja\n(.*?)```", PAGE, re.DOTALL)
    assert "Participants\nOf 80 students, 79 gave complete answers.\n" in method_with({"method/sample.j2": example})


def test_a_copy_of_every_template_changes_nothing(method_with):
    before = method_with({})
    assert method_with({f"{name}.j2": source for name, source in SOURCES.items()}) == before


def test_an_edit_is_seen_at_once(method_with):
    assert "First." in method_with({"method/sample.j2": "<p>First.</p>"})
    assert "Again." in method_with({"method/sample.j2": "<p>Again.</p>"})


def test_files_of_the_studys_own_are_included_and_archived(method_with, tmp_path):
    files = {
        "method/sample.j2": '{% include "ethics.j2" %}{{ part("funding") }}',
        "advice.j2": SOURCES["advice"],
        "ethics.j2": "<p>All {{ rows_read }} consented.</p>",
        "funding.j2": "<p>Nobody paid.</p>",
        "draft.j2": "{% not finished",
    }
    assert "All 80 consented.\nNobody paid." in method_with(files)
    assert {file.name for file in used_templates(tmp_path)} == {"sample.j2", "advice.j2", "ethics.j2", "funding.j2"}


def test_words_that_lack_the_newer_keys_still_serve(method_with, tmp_path):
    assert "79" in method_with({"words.toml": '[report]\ntable = "Tabelle"\n'})
    assert load_words(tmp_path)["report"] == WORDS["report"] | {"table": "Tabelle"}


def test_an_override_sees_no_id(method_with):
    text = method_with({"method/sample.j2": "<p>{{ exclusions }}</p>"})
    assert "Withdrew […]" in text
    assert "P002" not in text


@pytest.mark.parametrize("reach", ["part.__self__", "rows_read.__class__", "exclusions[0].__init__.__globals__"])
def test_an_override_stays_in_the_sandbox(refusal_of, reach):
    assert "unsafe" in refusal_of({"method/sample.j2": "<p>{{ " + reach + " }}</p>"})


@pytest.mark.parametrize(
    ("name", "text", "step"),
    [
        ("method.j2", "<p>We asked {{ fit.n }} people.</p>", "may now be in method/sample.j2"),
        ("summary.j2", '{% import "macros.j2" as m with context %}<p>{{ m.headline() }}</p>', "the new summary.j2"),
        ("console.j2", '{% from "macros.j2" import headline %}<p>{{ headline() }}</p>', "the new console.j2"),
        ("results.j2", '{% include "results/enter.j2" %}', "the new results.j2"),
        ("details.j2", '{% call(t) table("a", "A", ["B"]) %}{{ t.row("C") }}{% endcall %}', "the new details.j2"),
        ("results/groups.j2", "<p>{{ outcome }}: {{ label(spec.by) }}</p>", "the new results/groups.j2"),
        ("macros.j2", "{% macro n_note() %}{{ fit.n }}{% endmacro %}", "notes.j2"),
        ("report.j2", "<p>{{ study.title }}</p>", "the new report.j2"),
        ("evidence.j2", "", "taken by the files in evidence/"),
        ("results/side_by_side.j2", "", "taken by results/outcomes.j2"),
        ("ethics.j2", "<p>All {{ fit.n }} consented.</p>", "no template includes it"),
    ],
)
def test_a_template_for_an_earlier_release_is_refused_with_the_step(refusal_of, name, text, step):
    message = refusal_of({name: text})
    assert message.startswith(f"reports/templates/{name} was written for an earlier regpipe")
    assert step in message


def test_an_earlier_template_is_known_by_what_it_includes(refusal_of):
    message = refusal_of({"method.j2": '{% include "ethics.j2" %}', "ethics.j2": "<p>{{ fit.n }}</p>"})
    assert message.startswith("reports/templates/method.j2 was written for an earlier regpipe")


def test_a_run_names_every_earlier_template(tmp_path):
    write_study(tmp_path, "formats: html\n" + MODEL)
    save_templates(tmp_path, {"method.j2": "<p>{{ fit.n }}</p>", "evidence.j2": ""})
    said = regpipe("run", tmp_path, status=2)
    assert "method.j2 was written for an earlier regpipe" in said
    assert "evidence.j2 was written for an earlier regpipe" in said
    assert "method.j2 was written for an earlier regpipe" in regpipe("check", tmp_path, status=2)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<p>\n{{ rows_red }}</p>", ["method/sample.j2, line 2", '"rows_red"', "has these names: rows_read, "]),
        ("<p>{{ rows_read }} {{ alpha }}</p>", ['nothing is named "alpha"', "has these names: rows_read, "]),
        ("<p>{{ exclusions[0].raeson }}</p>", ['"raeson"', "which has reason, is_zero_weight, rows"]),
        ("<p>\n\n{% if people %}</p>", ["method/sample.j2, line 3", "endif"]),
        ("<p>{{ rows_read }}", ["method.j2, or a part of it", "do not pair up"]),
        ('{% include "absent.j2" %}', ["method/sample.j2, line 1, includes absent.j2, which does not exist"]),
        ('{{ rows_read }}{% include "assumed.j2" %}', ['Write {{ part("assumed") }} in its place']),
    ],
)
def test_a_slip_in_a_current_template_is_explained(refusal_of, text, expected):
    message = refusal_of({"method/sample.j2": text})
    assert [words for words in expected if words not in message] == []


def test_a_slip_in_an_included_file_lists_the_names_of_its_includer(refusal_of):
    message = refusal_of({"method/sample.j2": '{% include "ethics.j2" %}', "ethics.j2": "<p>{{ rows_red }}</p>"})
    assert "ethics.j2, line 1" in message
    assert "method/sample.j2 has these names: rows_read, " in message
