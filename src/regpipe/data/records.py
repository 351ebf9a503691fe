"""What was done to the data, kept so that the report can say it."""

from dataclasses import dataclass, field

from regpipe.study.expressions.tree import Expression
from regpipe.study.schema import FileOptions
from regpipe.study.terms import Formula


@dataclass(frozen=True)
class Reading:
    format: str
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    other_sheets: tuple[str, ...] = ()
    header_row: int | None = None
    export: str | None = None  # the survey tool whose extra header rows became labels
    empty_rows: int = 0
    decimal: str | None = None  # as the study file states it
    decimals_seen: tuple[str, ...] = ()  # marks that can only be decimal marks somewhere in the file
    file: str = ""
    rows: int = 0
    columns: int = 0
    label_row: int | None = None  # under the names, where no survey tool explains it
    weight: str | None = None  # the variable that an SPSS file was saved as weighted by
    read_as: str | None = None
    joins: tuple["Join", ...] = field(default=(), metadata={"json": "hidden"})

    @property
    def is_guarded(self) -> bool:
        return is_guarded(self)

    @property
    def is_read_as_today(self) -> bool:
        """False also for 0.3.0, which knew fewer labels, and no dates but ISO ones in a rule."""
        return self.read_as is None


@dataclass(frozen=True)
class Join:
    """How another file's rows were matched to the data file's."""

    name: str = field(metadata={"json": "hidden"})  # of the file, with its sheet or folder if another has that name
    reading: Reading = field(metadata={"json": "inline"})
    on: tuple[str, ...]
    key: tuple[str, ...]
    suffix: str | None
    # Rows of the data file.
    matched: int
    loosely_matched: int  # among those, by a key that differs in letter case, spaces or leading zeros
    unmatched: int
    # Rows of the joined file.
    unused: int
    test_responses: int  # among those
    repeats: int  # among those, passed over for another row with the same key
    kept: str | None  # the first or the last of such rows
    headers: tuple[str, ...] = field(metadata={"json": "hidden"})  # that only this file brings, apart from its key


def is_guarded(file: FileOptions | Reading) -> bool:
    """False where an analysis of 0.1.0 is repeated: nothing is then mended or refused that was not at the time."""
    return file.read_as != "0.1.0"


@dataclass(frozen=True)
class Exclusion:
    reason: str
    rule: str | None  # None for a weight of zero
    count: int
    unmatched: tuple[str, ...] = ()  # values in the rule that no row has
    # As they may be handed on.
    public_reason: str = field(default="", metadata={"json": "hidden"})
    public_rule: str | None = field(default=None, metadata={"json": "hidden"})


@dataclass
class Changes:
    """The cells of one column that were not taken as they stood."""

    missing_codes: dict[str, int] = field(default_factory=dict)
    replaced: int = 0
    recode: dict[str, str | None] = field(default_factory=dict)
    out_of_range: int = 0
    merged: dict[str, list[str]] = field(default_factory=dict)
    number_style: list[str] = field(default_factory=list)
    corrections: dict[str, str | None] = field(default_factory=dict)
    public: set[str] = field(default_factory=set)  # the values above that are no write-ins
    withheld_recodes: int = 0  # write-ins that a report leaves out of `recode`


@dataclass(frozen=True)
class Item:
    name: str
    owner: str  # the scale that states its range and recoding
    range: tuple[float, float]
    reversed: bool


@dataclass(frozen=True)
class ScaleKey:
    items: tuple[Item, ...]
    subscales: tuple[str, ...]
    score: str
    multiply: float
    min_items: int


@dataclass(frozen=True)
class Standard:
    """What z, grand_mean or grand_median found over the rows. A second file is held to the first one's."""

    center: float
    spread: float  # 1, except for z
    rows: int  # that have a value


@dataclass(frozen=True)
class Computation:
    """How a variable under `compute` was made."""

    expression: Expression
    public: Expression  # without any answer that could identify someone
    standards: dict[Expression, Standard]  # by call
    reads_words: bool  # or dates, or the names of groups, and not numbers alone
    withheld: tuple[str, ...]  # the answers that `public` lacks
    unmatched: tuple[str, ...] = ()  # the answers that it names, and that nobody gave
    is_constant: bool = False  # in the rows that have a value


@dataclass(frozen=True)
class Measure:
    """How a variable is named and made."""

    label: str
    description: str = ""  # a question or header too long to stand in a sentence
    scale: ScaleKey | None = None
    levels: tuple[str, ...] = ()
    reference: str | None = None
    coding: str = "indicator"
    empty_levels: tuple[str, ...] = ()
    lost_reference: str | None = None
    write_ins: tuple[str, ...] = ()  # levels that few gave, in words of their own
    ends: tuple[str, ...] = ()  # the words of the lowest and highest score
    guessed: tuple[str, ...] = ()  # its keys in the study file that nobody has confirmed
    computed_as: str = ""  # of a column that was made elsewhere


@dataclass(frozen=True)
class Accounts:
    read: int
    excluded: int
    incomplete: int
    analysed: int
    exclusions: tuple[Exclusion, ...]
    cases: int  # more than the analysed rows under frequency weights
    repeated_ids: tuple[str, ...] = ()
    people: int | None = None  # where some have several of the analysed rows
    clusters: int | None = None


@dataclass(frozen=True)
class Recipe:
    formulas: dict[str, Formula]  # by outcome, as the study file writes it
    variables: tuple[str, ...]  # outcomes, predictors and `by`; scales among them
    scales: dict[str, ScaleKey]  # those, and any that a computed or described variable needs
    by: str | None = None
    design: dict[str, str] = field(default_factory=dict)  # the column under each key of `data/roles.py` that is set
    described: tuple[str, ...] = ()  # under `participants`
    computed: dict[str, Expression] = field(default_factory=dict)  # all that those need, each after its inputs
    scales_behind: dict[str, tuple[str, ...]] = field(default_factory=dict)  # of each variable, itself included

    @property
    def weight(self) -> str | None:
        return self.design.get("weights")

    @property
    def cluster(self) -> str | None:
        return self.design.get("cluster")

    @property
    def order(self) -> str | None:
        return self.design.get("order")

    @property
    def columns(self) -> list[str]:
        """Every variable but the scales and what only computed variables read."""
        items = [item.name for key in self.scales.values() for item in key.items]
        named = [*self.variables, *items, *self.design.values(), *self.described]
        return [name for name in dict.fromkeys(named) if name not in self.scales]
