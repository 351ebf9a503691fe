"""Exclusion rules as an archive holds them, without the values that they list."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from regpipe.archive.uses import Use
from regpipe.data import arrays
from regpipe.data.cleaning.disclosure import is_plain
from regpipe.data.cleaning.exclusion import Applied
from regpipe.data.cleaning.public_rules import is_identifying, lists_values
from regpipe.data.sample.export import Column
from regpipe.errors import Where
from regpipe.study.expressions.tree import names_in
from regpipe.study.rules import ROW_NUMBER, Rule, conditions_of

_MOST_ROWS_LISTED = 10_000  # an answer that more rows have names nobody


class Rules:
    def __init__(self, keys: dict[str, Any], uses: list[Use]) -> None:
        """Rewrites the rules in `keys`, those of the published study file."""
        self._keys = keys
        self._uses = uses
        self._catalogue = uses[0].catalogue
        self._main_path = uses[0].path
        self._applied = {done.where: done for use in uses if not use.second_file for done in use.cleaned.applied}
        self._codes: dict[Where, str] = {}
        for owner in (keys, *keys["models"].values()):
            owner.pop("exclude", None)

    def described(self) -> list[tuple[str, str]]:
        return [(done.record.public_reason, done.record.public_rule or "") for done in self._applied.values()]

    def _add(self, done: Applied, rule: str) -> None:
        owner = self._keys["models"][done.where[1]] if done.where[0] == "models" else self._keys
        rules = owner.setdefault("exclude", {})
        reason = done.record.public_reason
        while reason in rules:
            reason += " (another)"
        rules[reason] = rule

    def _skip_in_second_files(self, is_lost: Callable[[Applied], bool]) -> None:
        """For the rules that will no longer reach them."""
        for use in self._uses:
            if use.path == self._main_path:
                continue
            lost = filter(is_lost, use.cleaned.applied)
            rows = [row + 1 for done in lost for row in done.rows.tolist()]
            if rows:
                skipped = self._keys["models"][use.model].setdefault("skip_rows", {})
                skipped[use.second_file] = sorted([*skipped.get(use.second_file, []), *rows])

    def by_row_number(self) -> list[str]:
        """For a study that runs on the original data. Gives the names in the rules that could stay as they were."""
        rewritten = {where for where, done in self._applied.items() if self._could_identify(done)}
        columns: list[str | None] = []
        for where, done in self._applied.items():
            if where in rewritten:
                self._add(done, _rule_for(done.rows))
            elif done.rule:
                self._add(done, done.record.rule or "")
                named = (name for rule in conditions_of(done.rule) for name in rule.columns)
                columns += [self._catalogue.lookup(name) for name in named]
                columns += [name for made in done.computations.values() for name in names_in(made.expression)]
        self._skip_in_second_files(lambda done: done.where in rewritten)
        return [column for column in columns if column]

    def _could_identify(self, done: Applied) -> bool:
        if done.rule is None:
            return False
        if any(made.withheld for made in done.computations.values()):
            return True
        return any(self._lists_someone(rule, len(done.rows)) for rule in conditions_of(done.rule))

    def _lists_someone(self, rule: Rule, rows: int) -> bool:
        if not lists_values(self._catalogue, rule):
            return False
        is_harmless = all(map(is_plain, rule.values)) or rows > _MOST_ROWS_LISTED
        return not is_harmless or is_identifying(self._catalogue, rule.column)

    def by_code(self, header: Callable[[Where], str]) -> None:
        """For cleaned data, where each excluded row is marked with its reason."""
        for where, done in self._applied.items():
            words = re.findall(r"\w+", done.record.public_reason)
            self._codes[where] = " ".join([f"Rule {len(self._codes) + 1}", *words])
            self._add(done, f"{header(where)} == {self._codes[where]}")
        self._skip_in_second_files(lambda done: done.rule is None)

    def code_columns(self, path: str, header: Callable[[Where], str]) -> Iterator[tuple[str, Column]]:
        marks: dict[str, np.ndarray] = {}
        for use in self._uses:
            if use.path != path:
                continue
            for done in use.cleaned.applied:
                if done.rule or path == self._main_path:  # a second file's test responses go under skip_rows
                    column = marks.setdefault(header(done.where), np.zeros(use.catalogue.table.rows, int))
                    column[done.rows] = list(self._codes).index(done.where) + 1
        texts = arrays.from_texts([None, *self._codes.values()])
        return ((name, arrays.take(texts, column)) for name, column in marks.items())


def _rule_for(rows: np.ndarray) -> str:
    """One that removes these rows, which may be none."""
    return f"{ROW_NUMBER} in {(rows + 1).tolist()}" if len(rows) else f"{ROW_NUMBER} < 1"
