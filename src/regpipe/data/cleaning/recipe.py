"""A model's terms and scales, resolved against the columns of a file."""

from collections.abc import Iterator

from regpipe import limits
from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.records import Item, Recipe, ScaleKey
from regpipe.data.roles import ROLES, with_roles
from regpipe.errors import Problems, refusal
from regpipe.names import matches, near_match, quote
from regpipe.study.schema import ModelSpec, SecondFile
from regpipe.study.terms import Formula, Part, Term, UnknownNameError, parse_part, parse_terms


def resolve(catalogue: Catalogue, name: str, problems: Problems) -> Recipe:
    """Leaves out what it cannot resolve and records why, so that the rest can still be checked."""
    model = catalogue.study.models[name]
    where = ("models", name)
    catalogue.check_declarations(problems)
    scales = {scale: _scale_key(catalogue, scale, problems) for scale in catalogue.study.scales}
    outcomes: dict[str, Part] = {}
    for text in model.all_outcomes:
        with problems.gather(*where, "outcome" if model.outcome else "outcomes"):
            outcomes[text] = _part(catalogue, text)
    blocks = _blocks(catalogue, model, name, problems)
    terms = [term for block in blocks.values() for term in block]
    parts = [part for term in terms for part in term.parts]
    centered = None
    if model.center is not None:
        with problems.gather(*where, "center"):
            centered = tuple(_centered(catalogue, model.center, parts))
    always: tuple[Term, ...] = ()
    if model.selection:
        with problems.gather(*where, "selection", "always"):
            always = tuple(_always(catalogue, model.selection.always, terms))
    by = None
    if model.by is not None:
        with problems.gather(*where, "by"):
            by = catalogue.require(model.by)
    design = _design_columns(catalogue, name, problems)
    outcome_names = [part.variable for part in outcomes.values()]
    predictors = [part.variable for part in parts]
    by_names = [by] if by else []
    for key, names in {"outcome": outcome_names, "by": by_names}.items():
        for variable in names:
            if variable in predictors:
                problems.add(f"{quote(variable)} cannot be both {key} and a predictor. Remove one.", *where)
    _check_size(model, terms, name, problems)
    variables = tuple(dict.fromkeys([*outcome_names, *predictors, *by_names]))
    return Recipe(
        formulas={text: Formula(part, blocks, model.intercept, centered, always) for text, part in outcomes.items()},
        variables=variables,
        scales={scale: scales[scale] for scale in variables if scale in scales},
        by=by,
        design=design,
    )


def for_second_file(recipe: Recipe, key: SecondFile) -> Recipe:
    """Cases to predict need the predictors. A second sample also needs the outcomes."""
    needed = {name for formula in recipe.formulas.values() for name in formula.predictors}
    if key == "validation":
        needed |= {formula.outcome.variable for formula in recipe.formulas.values()}
    return Recipe(
        formulas=recipe.formulas,
        variables=tuple(name for name in recipe.variables if name in needed),
        scales={name: scale for name, scale in recipe.scales.items() if name in needed},
        design={role.key: name for role, name in with_roles(recipe.design) if key in role.second_files},
    )


def _design_columns(catalogue: Catalogue, model: str, problems: Problems) -> dict[str, str]:
    columns = {}
    for role in ROLES:
        stated = role.column_named_by(catalogue.study.models[model])
        if stated is not None:
            with problems.gather("models", model, role.key):
                columns[role.key] = catalogue.require(stated)
    return columns


def _part(catalogue: Catalogue, text: str) -> Part:
    try:
        return parse_part(text, catalogue.lookup)
    except UnknownNameError as error:
        raise catalogue.unknown(str(error)) from None


def terms_of(catalogue: Catalogue, text: str) -> list[Term]:
    try:
        return parse_terms(text, catalogue.lookup)
    except UnknownNameError as error:
        raise catalogue.unknown(str(error)) from None


def _blocks(catalogue: Catalogue, model: ModelSpec, name: str, problems: Problems) -> dict[str, tuple[Term, ...]]:
    """A term stands where it is first named, so x*z after x and z adds only their product."""
    blocks = {}
    seen: set[Term] = set()
    for block, texts in (model.blocks or {"": model.predictors}).items():
        where = ("models", name, "blocks", block) if model.blocks else ("models", name, "predictors")
        named: list[Term] = []
        for position, text in enumerate(texts):
            with problems.gather(*where, position):
                named += terms_of(catalogue, text)
        blocks[block] = tuple(term for term in dict.fromkeys(named) if term not in seen)
        seen.update(named)
        if named and not blocks[block]:
            problems.add(f"The block {quote(block)} adds nothing to the blocks before it. Remove it.", *where)
    return blocks


def _centered(catalogue: Catalogue, texts: list[str], parts: list[Part]) -> Iterator[Part]:
    for text in texts:
        part = _part(catalogue, text)
        if part not in parts:
            hint = near_match(text, [predictor.name for predictor in parts])
            raise refusal(f"{quote(text)} is under center but is not a predictor of this model.{hint}")
        yield part


def _always(catalogue: Catalogue, texts: list[str], terms: list[Term]) -> Iterator[Term]:
    for text in texts:
        for term in terms_of(catalogue, text):
            if term not in terms:
                raise refusal(f"{quote(term.name)} is under always but is not a predictor of this model. Add it.")
            yield from (other for other in terms if other == term or other.is_within(term))


def _check_size(model: ModelSpec, terms: list[Term], name: str, problems: Problems) -> None:
    where = ("models", name)
    if len(terms) > limits.TERMS:
        problems.add(f"The model has {len(terms)} terms; the limit is {limits.TERMS}.", *where)
    if model.selection and "subsets" in model.selection.methods and len(terms) > limits.SUBSET_TERMS:
        problems.add(
            f"subsets tries every combination, for up to {limits.SUBSET_TERMS} terms; this model has {len(terms)}. "
            "Use backward or stepwise, or fewer terms.",
            *where,
            "selection",
            "methods",
        )


def _scale_key(catalogue: Catalogue, name: str, problems: Problems) -> ScaleKey:
    spec = catalogue.study.scales[name]
    items = _items(catalogue, name, problems, {})
    if spec.min_items and spec.min_items > len(items) >= len(spec.items):
        message = f"min_items is {spec.min_items}, but the scale {quote(name)} has {len(items)} items. Lower it."
        problems.add(message, "scales", name, "min_items")
    return ScaleKey(
        items=tuple(items),
        subscales=tuple(spec.scales),
        score=spec.score,
        multiply=spec.multiply,
        min_items=spec.min_items or len(items),
    )


def _items(catalogue: Catalogue, name: str, problems: Problems, is_finished: dict[str, bool]) -> list[Item]:
    """`is_finished` holds the scales met so far."""
    spec = catalogue.study.scales[name]
    where = ("scales", name)
    is_finished[name] = False
    items = _pooled_items(catalogue, name, problems, is_finished)
    listed = _expanded(catalogue, name, "items", problems)
    reverse = _expanded(catalogue, name, "reverse", problems)
    for column in listed:
        if column in items:
            problems.add(f"The scale {quote(name)} lists {quote(column)} twice. Remove one.", *where, "items")
        elif column in catalogue.study.scales:
            problems.add(f"{quote(column)} is a scale. List subscales under scales, not items.", *where, "items")
        elif spec.range:
            items[column] = Item(column, owner=name, range=spec.range, reversed=column in reverse)
    for column in reverse:
        if column not in listed:
            problems.add(f"{quote(column)} is under reverse but is not an item of {quote(name)}.", *where, "reverse")
    is_finished[name] = True
    return list(items.values())


def _pooled_items(catalogue: Catalogue, name: str, problems: Problems, is_finished: dict[str, bool]) -> dict[str, Item]:
    """Those of a total's subscales."""
    scales = catalogue.study.scales
    where = ("scales", name)
    items: dict[str, Item] = {}
    for text in scales[name].scales:
        found = matches(text, scales)
        if not found:
            problems.add(f"There is no scale {quote(text)}.{near_match(text, scales)}", *where, "scales")
        elif found[0] not in is_finished:
            for item in _items(catalogue, found[0], problems, is_finished):
                first = items.setdefault(item.name, item)
                if first.reversed != item.reversed:
                    problems.add(f"The subscales of {quote(name)} key {quote(item.name)} in opposite ways.", *where)
        elif not is_finished[found[0]]:
            problems.add(f"The scale {quote(name)} is part of itself. Remove {quote(text)}.", *where, "scales")
    return items


def _expanded(catalogue: Catalogue, scale: str, key: str, problems: Problems) -> list[str]:
    """The columns that a scale lists under `key`."""
    columns = []
    for position, text in enumerate(getattr(catalogue.study.scales[scale], key)):
        with problems.gather("scales", scale, key, position):
            columns += catalogue.expand(text)
    return columns
