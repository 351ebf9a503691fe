"""Which of the data's own words could identify someone, and so stay out of whatever is handed on."""

import re
from collections.abc import Iterable

from regpipe.data import arrays
from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.cleaning.ladders import is_stock_answer
from regpipe.data.entries.cells import GAP_MARKS, Cells, identifiers
from regpipe.data.entries.survey_tools import PLACEHOLDERS
from regpipe.names import as_number
from regpipe.study.rules import COMPARISONS, Rule

WITHHELD = "[…]"
_FEWEST_ROWS, _LEAST_SHARE = 5, 0.05  # an answer that fewer gave may be a write-in
_MOST_CLOSED_ANSWERS = 20
_ROWS_EXAMINED = 5000


def is_plain(value: str) -> bool:
    """Says nothing of anyone, whoever gave it. A long number may be a telephone's."""
    if as_number(value) is not None:
        return len(value.lstrip("-")) <= 6 or len(set(value.lstrip("-"))) <= 2
    return len(value) <= 2 or value.casefold() in GAP_MARKS or value in PLACEHOLDERS or is_stock_answer(value)


def public_values(cells: Cells, values: Iterable[str]) -> set[str]:
    """Those that are plain, or options that the file labels, or that many rows have."""
    least, options = max(_FEWEST_ROWS, _LEAST_SHARE * len(cells.codes)), set(cells.labels.values())
    return {v for v in values if is_plain(v) or v in options or cells.counts[cells.find(v)].sum() >= least}


def is_identifying(catalogue: Catalogue, name: str) -> bool:
    """Whether a column names people or clusters, or has so many values that it could."""
    study = catalogue.study
    roles = [study.data.id, *(model.cluster for model in study.models.values())]
    if any(role and catalogue.is_same_column(role, name) for role in roles):
        return True
    names = identifiers(catalogue.column(catalogue.require(name)))[:_ROWS_EXAMINED]
    return len(arrays.encode(names)[1]) > min(_MOST_CLOSED_ANSWERS, len(names) / 2)


def lists_values(catalogue: Catalogue, rule: Rule) -> bool:
    """A limit is part of the method, unless it is a time of day, which may be one person's."""
    if not catalogue.has_column(rule.column):  # a rule on row numbers
        return False
    return ":" in rule.values[0] if rule.operator in COMPARISONS else bool(rule.values)


def public_rule(catalogue: Catalogue, rule: Rule, text: str) -> str:
    return f"{rule.column} {rule.operator} {WITHHELD}" if lists_values(catalogue, rule) else text


def public_reason(catalogue: Catalogue, rule: Rule, reason: str) -> str:
    """Without any name or ID that its rule lists."""
    patterns = {value: rf"(?<!\w){re.escape(value)}(?!\w)" for value in rule.values if value.lower() in reason.lower()}
    if not (patterns and lists_values(catalogue, rule) and is_identifying(catalogue, rule.column)):
        return reason
    for value, pattern in patterns.items():
        if not is_plain(value) or catalogue.is_id(rule.column):
            reason = re.sub(pattern, WITHHELD, reason, flags=re.IGNORECASE)
    return reason
