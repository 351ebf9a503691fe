"""A study file that works on the original data, yet quotes no write-in: each is given by the cell that holds it."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.cleaning.cell_references import VALUE_KEYS, reference
from regpipe.data.cleaning.disclosure import is_plain, public_values
from regpipe.data.entries.cells import Cells, read_cells


class Unquoter:
    def __init__(self, catalogues: dict[str, Catalogue]) -> None:
        """Takes each file under the name that it will have."""
        self._catalogues = catalogues
        self._cells = cache(self._read)

    def _read(self, file: str, name: str) -> Cells:
        catalogue = self._catalogues[file]
        return read_cells(catalogue.column(name), catalogue.table.reading)

    def rewrite(self, declaration: dict[str, Any], columns: Iterable[str]) -> None:
        """`columns` are those that the declaration cleans."""
        columns = list(columns)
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
        if is_plain(value):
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
