"""A study file that works on the original data, yet quotes no write-in: each is given by the cell that holds it."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import Any

from regpipe.data import arrays
from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.cleaning.cell_references import VALUE_KEYS, reference
from regpipe.data.cleaning.computing.definitions import Definitions
from regpipe.data.cleaning.disclosure import WITHHELD, is_plain, public_values
from regpipe.data.entries.cells import Cells, identifiers, read_cells
from regpipe.data.records import Computation
from regpipe.names import fold, matches
from regpipe.study.expressions.text import as_text
from regpipe.study.expressions.tree import Check, names_in, with_checks
from regpipe.study.rules import COMPARISONS


class Unquoter:
    def __init__(self, catalogues: dict[str, Catalogue], definitions: Definitions) -> None:
        """Takes each file under the name that it will have, and the main file first."""
        self._definitions = definitions
        self._catalogues = catalogues
        self._cells = cache(self._read)

    def _read(self, file: str, name: str) -> Cells:
        catalogue = self._catalogues[file]
        return read_cells(catalogue.column(name), catalogue.table.reading)

    def rewrite(self, declaration: dict[str, Any], names: Iterable[str]) -> None:
        """`names` are those that the declaration cleans."""
        columns = self._definitions.reached_from(names)
        for key in VALUE_KEYS:
            values = declaration.get(key)
            if not values:
                continue
            if isinstance(values, list):
                declaration[key] = [form for value in values for form in self._forms(value, columns)]
            else:
                declaration[key] = self._mapping(values, columns, are_levels=key == "levels")

    def _mapping(self, targets: dict[str, Any], columns: list[str], *, are_levels: bool) -> dict[str, Any]:
        rewritten: dict[str, Any] = {}
        for value, target in targets.items():
            forms = [value] if value == target else self._forms(value, columns)
            if are_levels and not forms:  # a level's name is the author's own, and is kept even if no row has it
                forms = [target]
            rewritten |= dict.fromkeys(forms, target)
        return rewritten

    def _forms(self, value: str, columns: list[str]) -> list[str]:
        """Itself, or a cell of each file that has it. A value that no file has is left out."""
        if is_plain(value) or matches(value, self._made_words(columns)):
            return [value]
        cells_by_file = {}
        for file, catalogue in self._catalogues.items():
            for name in filter(catalogue.has_column, columns):
                cells = self._cells(file, name)
                if public_values(cells, [value]):
                    return [value]
                has_value = cells.find(value)[cells.codes]
                if has_value.any():
                    cells_by_file[file] = reference(file, int(has_value.argmax()), catalogue.position(name))
        return list(cells_by_file.values())

    def _made_words(self, names: list[str]) -> list[str]:
        """Those that a computed variable may hold although no file does, as they are the author's own."""
        computed = [name for name in names if name in self._definitions.expressions]
        if not computed:
            return []
        words = [word for name in computed for word in self._definitions.words_typed_for(name)]
        for spec in map(next(iter(self._catalogues.values())).spec, names):
            for mapping in (spec.replace, spec.recode or {}, spec.levels or {}):
                words += filter(None, mapping.values())
        return words

    def expression(self, name: str, computation: Computation | None) -> str:
        """Of one that was never computed, any answer could be a write-in."""

        def form(value: str, check: Check) -> str:
            is_withheld = value in computation.withheld if computation else not is_plain(value)
            return self._piece(value, check) if is_withheld else value

        def unquoted(check: Check) -> Check:
            return replace(check, values=tuple(form(value, check) for value in check.values))

        return as_text(with_checks(self._definitions.expressions[name], unquoted))

    def _piece(self, value: str, check: Check) -> str:
        """A cell of the main file that is this value, or the letters of one that holds it."""
        file, catalogue = next(iter(self._catalogues.items()))
        for name in filter(catalogue.has_column, self._definitions.reached_from(names_in(check))):
            codes, distinct = arrays.encode(identifiers(catalogue.column(name)))
            texts = distinct.to_pylist()
            if value in texts:
                return reference(file, int((codes == texts.index(value)).argmax()), catalogue.position(name))
            for entry, text in enumerate(texts):
                start = fold(text).find(fold(value))
                if start >= 0 and not (catalogue.is_id(name) and "contains" not in check.operator):
                    letters = range(start, start + len(fold(value)))
                    return reference(file, int((codes == entry).argmax()), catalogue.position(name), letters)
        return value if check.operator in COMPARISONS else WITHHELD
