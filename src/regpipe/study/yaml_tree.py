"""YAML 1.2 as plain dicts, lists and strings, with the line of every key."""

import re
from collections.abc import Iterator
from typing import Any

from ruamel.yaml import YAML, MappingNode, ScalarNode, SequenceNode
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError
from ruamel.yaml.tokens import TagToken

from regpipe import limits
from regpipe.errors import Problem, StudyError, Where, refusal
from regpipe.names import quote, tidy

_TOO_DEEP = f"The study file is nested more than {limits.YAML_DEPTH} deep, or an alias holds itself. Flatten it."
_HINTS = {
    r"^ *\t|:\t": "This line has a tab. Indent with spaces.",
    r"^\s*```": "This line is a code fence. Delete it.",
    r"^\s*\u00a0|:\u00a0": "This line has a no-break space. Type an ordinary space in its place.",
    r": +(`|\[[^\]]*\] +is )": "This value starts with a sign that YAML takes for its own. Put all of it in quotes.",
    r"^\s*\w+:[^\s/\\]": "Put a space after the colon.",
    r"^[^\"'#]*[:-] +[\[{][^\"'#]*\w\[\w+\]": 'Put quotes around a name with brackets, as in ["Q1[SQ001]"].',
    r'"[A-Za-z]:\\': "Write the path with forward slashes.",
}


class Tree:
    """Scalars stay as they were typed, so that the schema, not YAML, decides what each one means."""

    def __init__(self, source: bytes) -> None:
        self.lines: dict[Where, int] = {}
        self.problems: list[Problem] = []
        self._values = 0
        self.data = self._plain(_compose(source), ())
        if b"!" in source:
            self.problems += _dropped_marks(source)

    def _plain(self, node: Any, where: Where) -> Any:
        self._values += 1
        if self._values > limits.YAML_VALUES:
            raise refusal(f"The study file holds over {limits.YAML_VALUES:,} values once its aliases are expanded.")
        if len(where) > limits.YAML_DEPTH:
            raise refusal(_TOO_DEEP)
        if node is None or node.tag.endswith(":null"):
            return None
        self.lines.setdefault(where, node.start_mark.line + 1)
        if isinstance(node, SequenceNode):
            return [self._plain(item, (*where, i)) for i, item in enumerate(node.value)]
        return self._mapping(node, where) if isinstance(node, MappingNode) else node.value

    def _mapping(self, node: MappingNode, where: Where) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        written: dict[str, Any] = {}
        for key_node, value_node in node.value:
            line = key_node.start_mark.line + 1
            if not isinstance(key_node, ScalarNode):
                self.problems.append(Problem("Put quotes around text that starts with { or [.", where, line))
            elif key_node.value == "<<" and isinstance(value_node, MappingNode):
                merged |= self._plain(value_node, where)
            elif (key := tidy(key_node.value)) in written:
                first = self.lines[(*where, key)]
                self.problems.append(Problem(f"{quote(key)} is already given on line {first}. Keep one.", where, line))
            else:
                self.lines[(*where, key)] = line
                written[key] = self._plain(value_node, (*where, key))
        return merged | written


def _dropped_marks(source: bytes) -> Iterator[Problem]:
    """YAML takes a leading ! for a tag and drops it, which would turn !smoker into smoker."""
    for token in YAML(typ="safe", pure=True).scan(source):
        if isinstance(token, TagToken) and token.value[0] != "!!":
            yield Problem(
                "YAML drops a ! at the start of a value. Write not in its place.", line=token.start_mark.line + 1
            )


def _compose(source: bytes) -> Any:
    try:
        return YAML(typ="safe", pure=True).compose(source)
    except RecursionError:
        raise refusal(_TOO_DEEP) from None
    except ReaderError as error:
        line = source[: error.position].count(b"\n") + 1
        raise StudyError(Problem("This is not UTF-8 text. Save the study file again as UTF-8.", line=line)) from None
    except MarkedYAMLError as error:
        raise StudyError(_syntax_problem(error, source)) from None


def _syntax_problem(error: MarkedYAMLError, source: bytes) -> Problem:
    last = (error.problem_mark or error.context_mark).line
    for number, text in enumerate(source.decode(errors="replace").splitlines()[: last + 1], 1):
        for pattern, hint in _HINTS.items():
            if re.search(pattern, text):
                return Problem(hint, line=number)
    began = f" in what starts on line {error.context_mark.line + 1}" if error.context_mark else ""
    return Problem(
        f"This is not valid YAML{began}: {error.problem}. Check the indentation and the brackets, and put quotes "
        'around text that holds ": " or starts with a symbol.',
        line=last + 1,
    )
