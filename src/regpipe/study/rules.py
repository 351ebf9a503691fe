"""The grammar of exclusion rules. Names and answers go without quotes, so it takes the file's columns to read one."""

import csv
import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from regpipe import limits
from regpipe.errors import refusal
from regpipe.names import quote, tidy

ROW_NUMBER = "row number"
HOLDS = "holds"  # the operator of a condition that is an expression as a whole
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
SPELLINGS = {"=": "==", "<>": "!=", "~=": "!=", "does not contain": "not contains"}
MIXED_JOINERS = 'With both "and" and "or", brackets must show which goes first, as in a and (b or c).'

_SYMBOL = r"==|!=|<>|~=|<=|>=|<|>|="
_CONTAINS = r"\s(?:not contains|does not contain|contains)\b"
_STATE = r"\sis (?:missing|not missing|repeated)"
_OPERATOR = re.compile(rf"{_SYMBOL}|\snot in\b|\sin\b|{_CONTAINS}|{_STATE}$", re.IGNORECASE)
_CONDITION = re.compile(rf"{_SYMBOL}|\snot in\b|\sin(?= ?\[)|{_CONTAINS}|{_STATE}\b", re.IGNORECASE)
_JOINER = re.compile(r"(?<=[\s)])(?:and|or)(?=[\s(])|&&?|\|\|?", re.IGNORECASE)
_QUOTED = re.compile(r"""(?<![^\s\[(,=<>])(?:"[^"]*"|'[^']*'|“[^“”]*”|‘[^‘’]*’|`[^`]*`)(?![^\s\]),=<>!])""")
_NEGATED = re.compile(r"not ?(?=\()", re.IGNORECASE)
_HAS = re.compile(r"(not )?has ?\(.+\)$", re.IGNORECASE)
_GRAMMAR = (
    "A rule is a column, then == != < <= > or >= and a value, in or not in and a list in brackets, contains or not "
    "contains and some text, is missing, or is repeated."
)


@dataclass(frozen=True)
class Rule:
    """One condition."""

    column: str
    operator: str
    values: tuple[str, ...] = ()
    also: tuple[str, ...] = ()  # the further columns of [a, b] is repeated

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column, *self.also)


@dataclass(frozen=True)
class Joined:
    operator: str  # and, or, not
    parts: tuple["Criterion", ...]


Criterion = Rule | Joined


@dataclass(frozen=True)
class Vocabulary:
    is_name: Callable[[str], bool]
    is_expression: Callable[[str], bool]

    def knows(self, subject: str) -> bool:
        return self.is_name(subject) or self.is_expression(subject)


def parse_rule(text: str, vocabulary: Vocabulary) -> Criterion:
    text = tidy(text)
    if len(_JOINER.findall(re.sub(r"\[[^\[\]]*\]", "", text))) >= limits.CONDITIONS:
        raise refusal(f"A rule has more than the limit of {limits.CONDITIONS} conditions. Use a list, or more rules.")
    return _criterion(text, vocabulary, depth=0)


def conditions_of(criterion: Criterion) -> Iterator[Rule]:
    if isinstance(criterion, Rule):
        yield criterion
        return
    for part in criterion.parts:
        yield from conditions_of(part)


def with_conditions(criterion: Criterion, change: Callable[[Rule], Rule]) -> Criterion:
    if isinstance(criterion, Rule):
        return change(criterion)
    return replace(criterion, parts=tuple(with_conditions(part, change) for part in criterion.parts))


def criterion_text(criterion: Criterion, text_of: Callable[[Rule], str]) -> str:
    if isinstance(criterion, Rule):
        return text_of(criterion)
    if criterion.operator == "not":
        return f"not ({criterion_text(criterion.parts[0], text_of)})"
    texts = [
        text_of(part) if isinstance(part, Rule) else f"({criterion_text(part, text_of)})" for part in criterion.parts
    ]
    return f" {criterion.operator} ".join(texts)


def holds_a_condition(value: str) -> bool:
    """Whether a value runs on into a further condition, as it does where that one's column is misspelt."""
    joiner = _JOINER.search(value)
    return joiner is not None and bool(_CONDITION.search(value, joiner.end()))


def _criterion(text: str, vocabulary: Vocabulary, depth: int) -> Criterion:
    if depth > limits.EXPRESSION_DEPTH:
        raise refusal(f"A rule has brackets more than {limits.EXPRESSION_DEPTH} deep. Split it into several.")
    pieces, joiners = _split(text, vocabulary)
    if len(joiners) > 1:
        raise refusal(f"The rule {quote(text)} is ambiguous. {MIXED_JOINERS}")
    if joiners:
        return Joined(joiners.pop(), tuple(_criterion(piece, vocabulary, depth + 1) for piece in pieces))
    inside = _bracketed(text)
    if inside is None:
        return _condition(text, vocabulary)
    criterion = _criterion(inside, vocabulary, depth + 1)
    return Joined("not", (criterion,)) if _NEGATED.match(text) else criterion


def _split(text: str, vocabulary: Vocabulary) -> tuple[list[str], set[str]]:
    """A joining word may also be part of a name or an answer, as in Yorkshire and Humber."""
    pieces = []
    joiners = set()
    start = 0
    candidates = list(_JOINER.finditer(_outline(text)))
    ends = [candidate.start() for candidate in candidates[1:]] + [len(text)]
    for joiner, end in zip(candidates, ends, strict=False):
        before = text[start : joiner.start()].strip()
        if not _starts_a_condition(before, vocabulary):
            continue
        following = text[joiner.end() : end].strip()
        has_a_sign = re.search("[=<>]", _outline(following))  # so that a misspelt name is refused as one
        if has_a_sign or _is_enclosed(following) or _starts_a_condition(text[joiner.end() :].strip(), vocabulary):
            pieces.append(before)
            joiners.add("or" if joiner[0].lower() in ("or", "|", "||") else "and")
            start = joiner.end()
    return [*pieces, text[start:].strip()], joiners


def _outline(text: str) -> str:
    """The text with a filler for whatever stands within quotes or brackets. One that is never closed is a letter."""
    outline = list(_QUOTED.sub(lambda quoted: "_" * len(quoted[0]), text))
    opened: dict[str, list[int]] = {")": [], "]": []}
    enclosed: list[tuple[int, int]] = []
    for bracket in re.finditer(r"[()\[\]]", "".join(outline)):
        if bracket[0] in "([":
            opened[")" if bracket[0] == "(" else "]"].append(bracket.end())
        elif opened[bracket[0]]:
            start = opened[bracket[0]].pop()
            while enclosed and enclosed[-1][0] > start:
                enclosed.pop()
            enclosed.append((start, bracket.start()))
    for start, end in enclosed:
        outline[start:end] = "_" * (end - start)
    return "".join(outline)


def _bracketed(text: str) -> str | None:
    """What stands within (...) or not (...), where that is all of the text."""
    negation = _NEGATED.match(text)
    rest = text[negation.end() :] if negation else text
    return rest[1:-1].strip() if re.fullmatch(r"\(_+\)", _outline(rest)) else None


def _is_enclosed(text: str) -> bool:
    """Whether it is a condition in brackets, or a call that is one."""
    inside = _bracketed(text)
    if inside is None:
        return bool(_HAS.match(text))
    return bool(_CONDITION.search(inside) or re.search(r"\bhas ?\(", inside, re.IGNORECASE))


def _starts_a_condition(text: str, vocabulary: Vocabulary) -> bool:
    if _is_enclosed(text):
        return True
    subjects = (text[: sign.start()] for sign in _CONDITION.finditer(text))
    return any(vocabulary.knows(_subjects(subject)[0]) for subject in subjects)


def _condition(text: str, vocabulary: Vocabulary) -> Rule:
    """Splits at the first operator that follows a column, as a column's name may itself hold "in" or "<"."""
    rules: list[Rule] = []
    unlikely: list[Rule] = []
    for found in _OPERATOR.finditer(text):
        typed = found[0].strip().lower()
        sign = SPELLINGS.get(typed, typed)
        values = _values(sign, text[found.end() :].strip())
        subject = text[: found.start()]
        if values is not None:
            is_list = sign == "is repeated" and not vocabulary.is_name(subject)
            column, *also = _subjects(subject) if is_list else [_unquote(subject)]
            rule = Rule(column, sign, values, tuple(also))
            may_be_in_a_header = typed == "=" or sign.endswith("contains")  # as in Food contains nuts, beside Food
            (unlikely if may_be_in_a_header else rules).append(rule)
    rules += unlikely
    for knows in (vocabulary.is_name, vocabulary.is_expression):
        for rule in rules:
            if knows(rule.column):
                return rule
    if _HAS.match(text):
        return Rule(text, HOLDS)
    if not rules:
        raise refusal(f"The rule {quote(text)} cannot be read. {_GRAMMAR}")
    if not rules[0].column:
        raise refusal(
            f"{quote(text)} names no column. Name it in each condition, as in age < 18 or age > 99. "
            "If this is part of an answer, put the whole answer in quotes."
        )
    return rules[0]


def _subjects(text: str) -> tuple[str, ...]:
    return _listed(text.strip()) or (_unquote(text),)


def _values(sign: str, text: str) -> tuple[str, ...] | None:
    """None where the text is not what this operator takes."""
    if sign.startswith("is "):
        return ()
    if sign in ("in", "not in"):
        return _listed(text)
    if sign.endswith("contains") and _listed(text):
        return _listed(text)
    return (_unquote(text),) if text else None


def _listed(text: str) -> tuple[str, ...] | None:
    if not re.fullmatch(r"\[.+\]", text):
        return None
    mark = "'" if text[1:].lstrip().startswith("'") else '"'
    items = next(csv.reader([text[1:-1]], skipinitialspace=True, quotechar=mark))
    return tuple(_unquote(item) for item in items if item.strip()) or None


def _unquote(text: str) -> str:
    text = text.strip()
    is_quoted = len(text) > 1 and text[0] + text[-1] in ('""', "''", "“”", "‘’", "``")
    is_two_names = text.startswith("`") and "`" in text[1:-1]
    return text[1:-1] if is_quoted and not is_two_names else text
