"""What each name in a study file means: a scale, a computed or declared variable, or a column."""

import re
from collections import defaultdict
from collections.abc import Iterable

from regpipe.data.cleaning.cell_references import with_cells_filled_in
from regpipe.data.labels import with_label
from regpipe.data.records import Measure
from regpipe.data.table import RawColumn, RawTable
from regpipe.errors import Problems, StudyError, refusal
from regpipe.names import fold, listing, matches, near_match, quote, tidy
from regpipe.study.schema import Analysis, VariableSpec

_BY_NUMBER = re.compile(r"column \d+", re.IGNORECASE)
_LONGEST_LABEL = 50


class Catalogue:
    def __init__(self, study: Analysis, table: RawTable, also_identifying: Iterable[str] = ()) -> None:
        self.study = with_cells_filled_in(study, table)
        self.table = table
        self.also_identifying = tuple(also_identifying)  # columns that name people in models that `study` lacks
        self._headers: dict[str, list[int]] = defaultdict(list)
        self._aliases: dict[str, list[int]] = defaultdict(list)
        for position, column in enumerate(table.columns):
            self._headers[fold(column.name)].append(position)
            for alias in (*column.metadata.aliases, f"column {position + 1}"):
                self._aliases[fold(alias)].append(position)
        self._headers.pop("", None)
        self._declared = list(dict.fromkeys([*study.scales, *study.compute, *study.variables]))
        # A column goes by the spelling under `variables`, or else by the first that the study uses.
        self._spellings: dict[int, str] = {}
        for name, spec in study.variables.items():
            found = self.positions(name)
            if spec.column is None and len(found) == 1 and name not in study.compute:
                self._spellings.setdefault(found[0], name)

    def positions(self, header: str) -> list[int]:
        """A header wins over a question's code in its own file, but not in another."""
        columns = self.table.columns
        similar = self._headers.get(fold(header), [])
        named = [i for i in similar if columns[i].name == tidy(header)] or similar
        coded = self._aliases.get(fold(header), [])
        return sorted([*named, *(i for i in coded if all(columns[i].source is not columns[j].source for j in named))])

    def lookup(self, name: str) -> str | None:
        """The name under which a variable is known. An exact match wins."""
        name = tidy(name)
        declared = matches(name, self._declared)
        found = self.positions(name)
        is_exact_column = any(self.table.columns[i].name == name for i in found)
        if declared == [name] or (len(declared) == 1 and not is_exact_column):
            return declared[0]
        if len(found) == 1:
            return self._spellings.setdefault(found[0], name)
        return name if found else None

    def require(self, name: str) -> str:
        known = self.lookup(name)
        if known is None:
            raise self.unknown(name)
        return known

    def unknown(self, name: str) -> StudyError:
        reading = self.table.reading
        files = listing([quote(file) for file in (reading.file, *(join.name for join in reading.joins))])
        hint = self.table.not_joined.get(fold(name)) or self._hint(name)
        return refusal(f"{files} {'have' if reading.joins else 'has'} no column {quote(name)}.{hint}")

    def _hint(self, name: str) -> str:
        pieces = re.split(r" *[,+;] *", name)
        if len(pieces) > 1 and all(map(self.lookup, pieces)):
            return f" Put a list in brackets, with commas: [{', '.join(pieces)}]"
        headers = [column.name for column in self.table.columns if column.name]
        declared = [other for other in self._declared if other != name]
        suggestion = near_match(name, headers + declared)
        if re.fullmatch(r"\w+\((.+)\)|.+[²³]|.+\^.+|.+ [x×] .+", name):
            return f"{suggestion} A term is written x, log(x), sqrt(x), x^2, x:z or x*z."
        ends = re.split(r" *[-–:] *", name)
        if len(ends) == 2 and all(map(self.lookup, ends)):
            return f" For a span of items, write {ends[0]} to {ends[1]}."
        return suggestion or self._hint_at_headers(headers)

    def _hint_at_headers(self, headers: list[str]) -> str:
        reading = self.table.reading
        whose = "Their" if reading.joins else "Its"
        hint = f" {whose} columns are {listing([quote(header) for header in headers], 8)}."
        if reading.header_row:
            hint += f" If the names are not in row {reading.header_row}, set header_row under data."
        may_be_misread = reading.encoding and "utf" not in reading.encoding.lower()
        if may_be_misread and not all(map(str.isascii, headers)):
            hint += " If they look garbled, set encoding under data."
        return hint

    def spec(self, variable: str) -> VariableSpec:
        return self.study.variables.get(variable) or VariableSpec.model_construct()

    def position(self, variable: str) -> int:
        if variable in self.study.scales:
            raise refusal(f"{quote(variable)} is a scale, and a column is needed here.")
        if variable in self.study.compute:
            raise refusal(f"{quote(variable)} is computed, and a column of the file is needed here.")
        header = self.spec(variable).column or variable
        found = self.positions(header)
        if not found:
            raise self.unknown(header)
        if len(found) > 1:
            raise self._repeated_header(header, found)
        return found[0]

    def _repeated_header(self, header: str, found: list[int]) -> StudyError:
        sources = [self.table.columns[position].source for position in found]
        files = [quote(source.name if source else self.table.reading.file) for source in sources]
        if any(source is not sources[0] for source in sources):
            return refusal(
                f"{quote(header)} is a column of {listing(files)}. Add a suffix to the join of {files[-1]}, as in "
                f"suffix: _2, and its column becomes {quote(header + '_2')}."
            )
        columns = listing([str(position + 1) for position in found])
        place = f"in {files[0]}: once joined, in columns {columns}" if sources[0] else f"in columns {columns}"
        return refusal(
            f"The header {quote(header)} appears more than once, {place}. Rename one in the file, "
            f"or choose one under variables, as in name: {{column: column {found[0] + 1}}}"
        )

    def column(self, variable: str) -> RawColumn:
        column = self.table.columns[self.position(variable)]
        if column.metadata.fault:
            raise refusal(f"{quote(variable)} cannot be read: {column.metadata.fault}.")
        return column

    def has_column(self, name: str) -> bool:
        known = self.lookup(name)
        if known is None or self.is_made(known):
            return False
        return bool(self.positions(self.spec(known).column or known))

    def is_made(self, variable: str) -> bool:
        return variable in self.study.scales or variable in self.study.compute

    def is_same_column(self, name: str, other: str) -> bool:
        if not (self.has_column(name) and self.has_column(other)):
            return False
        return self.position(self.require(name)) == self.position(self.require(other))

    def is_id(self, name: str) -> bool:
        return self.study.data.id is not None and self.is_same_column(name, self.study.data.id)

    def measure(self, variable: str) -> Measure:
        """How a column is named in a report."""
        return with_label(self.unlabelled_measure(variable), self.spec(variable).label)

    def unlabelled_measure(self, variable: str) -> Measure:
        """As the file alone names it."""
        spec = self.spec(variable)
        if self.is_made(variable):
            return Measure(variable, guessed=tuple(spec.guessed))
        column = self.column(variable)
        name = column.name if column.name and _BY_NUMBER.fullmatch(variable) else variable
        described = column.metadata.label or (column.name if spec.column else "")
        # A file's label can stand in a sentence if it is short and no question. Its question number cannot.
        short = re.sub(r"^\w{0,3}\d\w{0,2}[.)] +|:$", "", column.metadata.label)
        fits = 0 < len(short) <= _LONGEST_LABEL and "?" not in short and not spec.column
        return Measure(
            short if fits else name, described, guessed=tuple(spec.guessed), computed_as=spec.computed_as or ""
        )

    def check_declarations(self, problems: Problems) -> None:
        """A misspelt variable would otherwise lose its missing codes or range without a word."""
        for name, spec in self.study.variables.items():
            found = self.positions(spec.column or name)
            if name in self.study.scales:
                problems.add(f"{quote(name)} is a scale. Put its label under scales.", "variables", name)
            elif name in self.study.compute:
                if spec.column:
                    problems.add(f"{quote(name)} is computed, so it has no column. Remove that key.", "variables", name)
            elif not found:
                problems.add(str(self.unknown(spec.column or name)), "variables", name)
            elif spec.column is None and self._spellings.get(found[0], name) != name:
                problems.add(f"{quote(name)} is declared twice, in two spellings. Keep one.", "variables", name)
        for name in self.study.scales:
            if any(column.name == name for column in self.table.columns):
                problems.add(f"The scale {quote(name)} has the name of a column. Rename the scale.", "scales", name)
        headers = {column.name for column in self.table.columns}
        for name in self.study.compute:
            if name in headers or name in self.study.scales:
                kind = "column" if name in headers else "scale"
                problems.add(
                    f"{quote(name)} is already a {kind}. Give the computed variable a new name.", "compute", name
                )
