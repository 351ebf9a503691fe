"""The keys of a study file."""

import datetime
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema, model_validator

from regpipe import limits
from regpipe.study.features import ESTIMATORS, Feature, StandardErrors, Support, WeightKind


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) else value


def _as_sections(value: Any) -> Any:
    """One section or several, of which each may be just its path."""
    sections = [value] if isinstance(value, dict | str) else value
    if not isinstance(sections, list):
        return value
    return [{"path": section} if isinstance(section, str) else section for section in sections]


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _ascending(bounds: tuple[float, float]) -> tuple[float, float]:
    if bounds[0] >= bounds[1]:
        raise ValueError("write the lowest value first, as in [1, 5]")
    return bounds


def _as_levels(value: Any) -> Any:
    return {level: level for level in value} if isinstance(value, list | tuple) else value


NAMES_PEOPLE = "names people"  # marks a key whose column's values are withheld where an exclusion rule lists them
OneOrMore = BeforeValidator(_as_list)
AnyCase = BeforeValidator(_lower)
# Kept as typed: only the data can tell whether 01 is a number or a word.
Text = Annotated[str, WithJsonSchema({"type": ["string", "number", "boolean"]})]
Texts = Annotated[list[Text], OneOrMore, WithJsonSchema({"type": ["array", "string", "number"]})]
Mapping = dict[Text, Text | None]
Range = Annotated[tuple[float, float], AfterValidator(_ascending)]
Probability = Annotated[float, Field(gt=0, lt=1)]
Levels = Annotated[dict[Text, Text], BeforeValidator(_as_levels), WithJsonSchema({"type": ["array", "object"]})]
Method = Annotated[Literal["backward", "forward", "stepwise", "subsets"], AnyCase]
Format = Annotated[Literal["pdf", "html", "docx"], AnyCase]
Identify = Literal["files", "reports", "none"]
SecondFile = Literal["predict", "validation"]  # the keys that can name one
_GUESSED: Any = Field(default=[], description="Keys that nobody has confirmed. The report says what they assume.")


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True
    )


class FileOptions(Section):
    sheet: Text | None = Field(default=None, description="The workbook's sheet, by name or by position from 1.")
    delimiter: str | None = Field(default=None, description='The character between fields, or "tab".')
    decimal: Literal[".", ","] | None = Field(default=None, description="The decimal mark.")
    encoding: str | None = Field(default=None, description="The text encoding, such as windows-1251.")
    header_row: int | None = Field(default=None, ge=1, description="The row that holds the column names, from 1.")
    label_row: bool | None = Field(default=None, description="Whether the row under the names holds labels.")
    codebook: str | None = Field(default=None, description="A file of labels and missing codes, as archives hold.")
    read_as: Literal["0.1.0", "0.3.0"] | None = Field(
        default=None, description="Reads the file as that release did, faults and all, to repeat an old analysis."
    )


class JoinSpec(FileOptions):
    """Another file, whose columns are added to the rows that it matches."""

    path: str
    key: Texts = Field(default=[], description="Its column, or columns, to match by. Default: the same as on.")
    on: Texts = Field(default=[], description="The main file's column, or columns, to match by. Default: id.")
    suffix: Text | None = Field(default=None, description="Added to the name of each of its columns, such as _post.")
    repeated: Annotated[Literal["refuse", "first", "last"], AnyCase] = Field(
        default="refuse", description="Which row to take where a key occurs more than once in it."
    )


class DataSpec(FileOptions):
    path: str = Field(description="The data file, relative to the study folder.")
    id: Text | None = Field(default=None, description="The column that names the cases.")
    missing_codes: Texts = Field(default=[], description="Values that mean no answer, in every column but the id.")
    out_of_range: Annotated[Literal["refuse", "missing"], AnyCase] = Field(
        default="refuse", description="What becomes of a value outside its declared range."
    )
    test_responses: Annotated[Literal["exclude", "keep"] | None, AnyCase] = Field(
        default=None, description="What becomes of a survey tool's previews, tests and spam. Default: exclude."
    )
    file_weight: Annotated[Literal["ignore"] | None, AnyCase] = Field(
        default=None, description="Lets a model go without the weight that an SPSS file was saved with."
    )
    real_rows: Annotated[list[int], OneOrMore] = Field(
        default=[], description="Data rows that are cases, although they look like totals."
    )
    join: Annotated[list[JoinSpec], BeforeValidator(_as_sections)] = Field(default=[], max_length=limits.JOINS)


class VariableSpec(Section):
    column: Text | None = Field(default=None, description="The header, where the variable has a shorter name.")
    label: Text | None = Field(default=None, description="The name to print in the report.")
    type: Annotated[Literal["numeric", "categorical"] | None, AnyCase] = None
    missing_codes: Texts = []
    replace: Mapping = Field(default={}, description="Corrections. Other values pass through.")
    recode: Mapping | None = Field(default=None, description="A new value for every answer.")
    range: Range | None = Field(default=None, description="The lowest and highest possible value.")
    levels: Levels | None = Field(default=None, description="The categories in order, or code: label.")
    reference: Text | None = Field(default=None, description="The level that the others are compared with.")
    coding: Annotated[Literal["indicator", "effects"], AnyCase] = "indicator"
    dates: Annotated[Literal["dmy", "mdy"] | None, AnyCase] = Field(
        default=None, description="Whether the day or the month comes first, in dates such as 3/4/2024."
    )
    computed_as: Text | None = Field(default=None, description="How a column was made elsewhere, for the Method.")
    from_scales: Texts = Field(default=[], description="The scales that such a column was made of.")
    guessed: Annotated[list[Literal["type", "missing_codes", "replace", "recode"]], OneOrMore] = _GUESSED

    @property
    def implies_categories(self) -> bool:
        return self.levels is not None or self.reference is not None or self.coding == "effects"

    @property
    def is_categorical(self) -> bool:
        """As far as the study file says."""
        return self.type == "categorical" or self.implies_categories

    @model_validator(mode="after")
    def _one_type(self) -> Self:
        if self.type == "numeric" and self.implies_categories:
            raise ValueError("levels, reference and coding are for categories; remove them, or remove type: numeric")
        return self


class ScaleSpec(Section):
    label: Text | None = None
    items: Texts = Field(default=[], description='The columns, or "A1 to A5" in file order.')
    scales: Texts = Field(default=[], description="Subscales whose keyed items this total pools.")
    range: Range | None = Field(default=None, description="The lowest and highest possible answer to an item.")
    reverse: Texts = Field(default=[], description="Items scored as low + high - answer.")
    score: Annotated[Literal["sum", "mean"], AnyCase] = "sum"
    multiply: float = Field(default=1, gt=0)
    min_items: int | None = Field(default=None, ge=1, description="The answers needed for a score. Default: all.")
    missing_codes: Texts = []
    recode: Mapping | None = Field(default=None, description="A number for every answer in words.")
    guessed: Annotated[list[Literal["items", "range", "reverse", "recode"]], OneOrMore] = _GUESSED

    @model_validator(mode="after")
    def _items_or_scales(self) -> Self:
        if bool(self.items) == bool(self.scales):
            raise ValueError("give either items, or scales for a total of subscales")
        if self.items and self.range is None:
            raise ValueError("add range, the lowest and highest possible answer, as in range: [1, 5]")
        if self.scales and (self.reverse or self.recode or self.missing_codes or self.range):
            raise ValueError("a total takes range, reverse, recode and missing_codes from its subscales; remove them")
        return self


class ParticipantsSpec(Section):
    describe: Texts = Field(default=[], description="Variables to describe in the analysed sample.")

    @model_validator(mode="before")
    @classmethod
    def _a_list_is_described(cls, value: Any) -> Any:
        return {"describe": value} if isinstance(value, list | tuple | str) else value


class SelectionSpec(Section):
    methods: Annotated[list[Method], OneOrMore] = Field(min_length=1)
    criterion: Annotated[Literal["aic", "bic", "p"], AnyCase] = "aic"
    p_enter: Probability = 0.05
    p_remove: Probability = 0.10
    always: Texts = Field(default=[], description="Terms that are never removed.")
    resamples: int = Field(
        default=200, ge=0, le=limits.RESAMPLES, description="Resamples in which the search is repeated."
    )

    @model_validator(mode="after")
    def _sound(self) -> Self:
        if self.criterion == "p" and "subsets" in self.methods:
            raise ValueError("subsets takes criterion: aic or bic")
        if self.criterion != "p" and {"p_enter", "p_remove"} & self.model_fields_set:
            raise ValueError("p_enter and p_remove apply only with criterion: p; add that, or remove them")
        if "stepwise" in self.methods and self.p_enter > self.p_remove:
            raise ValueError("p_enter must not exceed p_remove, or a term could enter and leave for ever")
        return self


class WeightsSpec(Section):
    column: Text
    kind: Annotated[WeightKind, AnyCase]

    @model_validator(mode="before")
    @classmethod
    def _kind_is_stated(cls, value: Any) -> Any:
        if isinstance(value, str) or (isinstance(value, dict) and "kind" not in value):
            raise ValueError(
                "state the kind, as in {column: w, kind: sampling}. It is sampling for survey weights, frequency "
                "for counts of identical cases, or precision for inverse variances; their standard errors differ"
            )
        return value


class ValidationSpec(Section):
    folds: int | None = Field(default=None, ge=2, le=limits.FOLDS)
    data: str | None = Field(default=None, description="A second sample, cleaned and scored by the same rules.")

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if self.folds is None and self.data is None:
            raise ValueError("give folds, as in {folds: 10}, or the data of a second sample")
        return self


class PowerSpec(Section):
    f2: float = Field(ge=1e-6, description="The effect, as Cohen's f², for which to find the sample size.")


class SampleSpec(Section):
    """The keys of a model that settle its rows and its columns."""

    outcome: Text | None = None
    outcomes: Texts = Field(default=[], description="Several outcomes, on one shared sample.")
    predictors: Texts = []
    blocks: dict[Text, Texts] = Field(default={}, description="Named blocks of predictors, entered in order.")
    center: Texts | None = Field(
        default=None, description="What to mean-centre. Default: parts of products and powers."
    )
    intercept: bool = True
    exclude: dict[Text, str] = Field(default={}, description="reason: rule, for this model alone.")
    by: Text | None = Field(default=None, description="Repeats the model within each level of this variable.")
    cluster: Annotated[Text | None, NAMES_PEOPLE] = None
    order: Text | None = Field(default=None, description="The sequence of the cases, for serial dependence.")
    weights: WeightsSpec | None = None

    @property
    def all_outcomes(self) -> list[str]:
        return [self.outcome] if self.outcome else self.outcomes

    @property
    def weight_kind(self) -> WeightKind | None:
        return self.weights.kind if self.weights else None


class ModelSpec(SampleSpec):
    """A model, and the analyses that go with it."""

    selection: SelectionSpec | None = None
    standard_errors: Annotated[Literal[StandardErrors, "cr1"] | None, AnyCase] = None
    bootstrap: int | None = Field(default=None, ge=100, le=limits.RESAMPLES, description="The number of resamples.")
    validation: ValidationSpec | None = None
    power: PowerSpec | None = None
    compare: list[tuple[Text, Text]] = Field(default=[], description="Pairs of slopes to test for equality.")
    predict: list[dict[Text, Text]] | str = Field(default=[], description="Cases in raw units, or a data file.")
    skip_rows: dict[SecondFile, Annotated[list[int], OneOrMore]] = Field(
        default={}, description="Data rows to leave out of a second file, by the key that names the file."
    )
    guessed: Annotated[list[Literal["cluster"]], OneOrMore] = _GUESSED

    @property
    def errors(self) -> StandardErrors:
        if self.standard_errors == "cr1":
            return "cluster"
        if self.standard_errors:
            return self.standard_errors
        if self.cluster:
            return "cluster"
        return "hc1" if Feature.CLASSICAL_ERRORS in ESTIMATORS[self.weight_kind].refused else "classical"

    @property
    def corrects_few_clusters(self) -> bool:
        return self.standard_errors != "cr1"

    @property
    def other_files(self) -> dict[SecondFile, str]:
        """The paths of second data files, by the key that names them."""
        paths: dict[SecondFile, str] = {}
        if self.validation and self.validation.data is not None:
            paths["validation"] = self.validation.data
        if isinstance(self.predict, str):
            paths["predict"] = self.predict
        return paths

    def _features_asked_for(self) -> Iterator[Feature]:
        if self.errors == "classical":
            yield Feature.CLASSICAL_ERRORS
        if self.selection and self.selection.criterion != "p":
            yield Feature.SELECTION_BY_INFORMATION
        if self.order:
            yield Feature.ORDER

    @model_validator(mode="after")
    def _sound(self) -> Self:
        if bool(self.outcome) == bool(self.outcomes):
            raise ValueError("give one outcome, or a list under outcomes")
        if len(set(self.outcomes)) < len(self.outcomes):
            raise ValueError("an outcome is listed twice; remove one")
        if bool(self.predictors) == bool(self.blocks) or not all(self.blocks.values()):
            raise ValueError("give either predictors, or blocks with at least one predictor each")
        if self.errors == "cluster" and not self.cluster:
            raise ValueError(f"standard_errors: {self.standard_errors} needs cluster, the column that names the groups")
        support = Support.of(ESTIMATORS[self.weight_kind], self.errors, has_clusters=bool(self.cluster))
        for feature in self._features_asked_for():
            if message := support.refusal(feature):
                raise ValueError(message)
        if unnamed := self.skip_rows.keys() - self.other_files.keys():
            raise ValueError(f"skip_rows is for second files, and {min(unnamed)} names none; use a rule under exclude")
        return self


class ArchiveSpec(Section):
    data: Annotated[Literal["used", "raw", "none"], AnyCase] = "used"
    date: datetime.date | None = Field(default=None, description="The date of publication, for the metadata.")
    license: str | None = Field(default=None, description="The licence of the study, such as CC-BY-4.0.")


class Analysis(Section):
    """The keys that the numbers depend on."""

    alpha: float = Field(default=0.05, gt=0, lt=0.5, description="Drives every test, interval and sentence.")
    seed: int = Field(default=1, ge=0)
    identify: Annotated[Identify, AnyCase] = Field(
        default="files", description="Where IDs appear. With reports, so do rules as typed, write-ins and first rows."
    )
    data: DataSpec
    compute: dict[Text, Text] = Field(default={}, max_length=limits.COMPUTED, description="name: expression.")
    exclude: dict[Text, str] = Field(default={}, description="reason: rule. Applied in order.")
    variables: dict[Text, VariableSpec] = {}
    scales: dict[Text, ScaleSpec] = {}
    participants: ParticipantsSpec = ParticipantsSpec.model_construct()
    models: dict[Text, ModelSpec] = Field(min_length=1, max_length=limits.MODELS)

    @property
    def identifying_columns(self) -> list[str]:
        """Of every model, because a column that names people in one of them does so in all."""
        keys = [key for key, field in SampleSpec.model_fields.items() if NAMES_PEOPLE in field.metadata]
        named = (getattr(model, key) for model in self.models.values() for key in keys)
        return sorted(set(filter(None, named)))

    @property
    def labels(self) -> dict[str, str]:
        declared: dict[str, VariableSpec | ScaleSpec] = {**self.variables, **self.scales}
        return {name: spec.label for name, spec in declared.items() if spec.label}


class Study(Analysis):
    """A regpipe study file."""

    format: int = Field(default=1, ge=1, le=1, description="The version of the study file's format.")
    title: Text | None = None
    authors: Texts = []
    note: Text | None = Field(default=None, description="Printed under the title, such as the source of the data.")
    formats: Annotated[list[Format], OneOrMore] = ["pdf", "html", "docx"]
    paper: Annotated[Literal["letter", "a4"], AnyCase] = "letter"
    detail: Annotated[Literal["full", "brief"] | None, AnyCase] = Field(
        default=None, description="Default: full for up to ten fitted models, and brief for more."
    )
    figure_files: bool = Field(default=False, description="Also saves each figure as SVG and PDF.")
    case_data: bool = Field(default=True, description="False leaves out the per-case files and the first scored rows.")
    archive: ArchiveSpec = ArchiveSpec.model_construct()
