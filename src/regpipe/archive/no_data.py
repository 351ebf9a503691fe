"""A study that is published without its data. It runs on the original files, yet quotes nobody."""

from pathlib import PurePosixPath

from regpipe.archive.edition import Edition
from regpipe.archive.rules import Rules
from regpipe.archive.unquoted import Unquoter
from regpipe.study.files import named_files


def without_data(edition: Edition) -> None:
    keys = edition.keys
    published = edition.published
    catalogue = edition.catalogue
    edition.copy_files(dict.fromkeys(named_files(edition.study).values()))
    rules = Rules(keys, edition.uses)
    names = _with_what_reads_them(edition, [*edition.names, *rules.by_row_number(), *_join_keys(edition)])
    published.rules = rules.described()
    files = {PurePosixPath(published.paths[use.path]).name: use.catalogue for use in edition.uses}
    unquoter = Unquoter(files, edition.definitions)
    computed = [name for name in edition.study.compute if name in names]
    edition.keep_only(names, {name: unquoter.expression(name, edition.computations.get(name)) for name in computed})
    keys["variables"] = {name: declaration for name, declaration in keys["variables"].items() if name in names}
    unquoter.rewrite(keys["data"], names)
    for name, declaration in keys["variables"].items():
        unquoter.rewrite(declaration, [name])
    for name, declaration in keys["scales"].items():
        unquoter.rewrite(declaration, edition.definitions.inputs_of(name))
    edition.clean_listed_cases()
    if not (edition.has_repeated_ids or any(map(catalogue.is_id, names))):
        keys["data"].pop("id", None)
    if catalogue.table.reading.label_row:
        keys["data"]["label_row"] = True
    keys |= {"case_data": False, "identify": "none"}


def _join_keys(edition: Edition) -> list[str]:
    """With the ID, which a join matches by default and whose name may be declared."""
    data = edition.study.data
    typed = [name for join in data.join for name in (*join.on, *join.key)]
    if data.id and (data.join or edition.has_repeated_ids):
        typed.append(data.id)
    return [name for name in map(edition.catalogue.lookup, typed) if name]


def _with_what_reads_them(edition: Edition, names: list[str]) -> list[str]:
    """Those names and their inputs, and each scale by whose keys an expression reads an item."""
    definitions = edition.definitions
    dataset = edition.uses[0].computer.dataset
    while True:
        names = definitions.reached_from(names)
        read = [source for name in names if name in definitions.expressions for source in definitions.inputs_of(name)]
        owners = [item.owner for item in map(dataset.item_named, read) if item and item.owner not in names]
        if not owners:
            return names
        names += owners
