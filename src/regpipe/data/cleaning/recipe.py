"""A model's terms and variables, resolved against the columns of a file."""

from collections.abc import Iterator
from dataclasses import replace

from regpipe import limits
from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.cleaning.computing.definitions import Definitions
from regpipe.data.cleaning.spans import expand
from regpipe.data.records import Recipe
from regpipe.data.roles import ROLES, with_roles
from regpipe.errors import Problems, refusal
from regpipe.names import near_match, quote
from regpipe.study.schema import ModelSpec, SecondFile
from regpipe.study.terms import Formula, Part, Term, UnknownNameError, parse_part, parse_terms


def resolve(catalogue: Catalogue, definitions: Definitions, name: str, problems: Problems) -> Recipe:
    """Leaves out what it cannot resolve and records why, so that the rest can still be checked."""
    model = catalogue.study.models[name]
    where = ("models", name)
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
    recipe = Recipe(
        formulas={text: Formula(part, blocks, model.intercept, centered, always) for text, part in outcomes.items()},
        variables=variables,
        scales={},
        by=by,
        design=design,
        described=_described(catalogue, problems),
    )
    return _with_inputs(recipe, definitions, _scales_of_columns(catalogue, problems))


def for_second_file(recipe: Recipe, definitions: Definitions, key: SecondFile) -> Recipe:
    """Cases to predict need the predictors. A second sample also needs the outcomes."""
    needed = {name for formula in recipe.formulas.values() for name in formula.predictors}
    if key == "validation":
        needed |= {formula.outcome.variable for formula in recipe.formulas.values()}
    reduced = Recipe(
        formulas=recipe.formulas,
        variables=tuple(name for name in recipe.variables if name in needed),
        scales={},
        design={role.key: name for role, name in with_roles(recipe.design) if key in role.second_files},
    )
    return _with_inputs(reduced, definitions, {})


def _with_inputs(recipe: Recipe, definitions: Definitions, scales_of_columns: dict[str, list[str]]) -> Recipe:
    """Adds the scales and the computed variables that it names, and those that they are made of."""
    scales_behind = {}
    for name in [*recipe.variables, *recipe.design.values(), *recipe.described]:
        reached = definitions.reached_from([name])
        stated = [scale for column in reached for scale in scales_of_columns.get(column, [])]
        scales_behind[name] = tuple(scale for scale in (*reached, *stated) if scale in definitions.scales)
    scales = {scale: definitions.scales[scale] for behind in scales_behind.values() for scale in behind}
    made = definitions.steps_to([*scales_behind, *scales])
    computed = {name: definitions.expressions[name] for name in made if name in definitions.expressions}
    return replace(recipe, scales=scales, computed=computed, scales_behind=scales_behind)


def _scales_of_columns(catalogue: Catalogue, problems: Problems) -> dict[str, list[str]]:
    """Of those that were made elsewhere."""
    scales = catalogue.study.scales
    stated = {name: spec.from_scales for name, spec in catalogue.study.variables.items() if spec.from_scales}
    for name, listed in stated.items():
        for scale in listed:
            if scale not in scales:
                message = f"There is no scale {quote(scale)}.{near_match(scale, scales)}"
                problems.add(message, "variables", name, "from_scales")
    return stated


def _described(catalogue: Catalogue, problems: Problems) -> tuple[str, ...]:
    names = []
    for position, text in enumerate(catalogue.study.participants.describe):
        with problems.gather("participants", "describe", position):
            if catalogue.is_id(text):
                raise refusal(f"{quote(text)} names the cases, so it cannot be described. Remove it.")
            names += expand(catalogue, text)
    return tuple(dict.fromkeys(names))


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
