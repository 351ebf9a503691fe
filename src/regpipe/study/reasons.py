"""Why a number may be absent from the results."""

from enum import StrEnum, auto


class Reason(StrEnum):
    PERFECT_FIT = auto()
    NO_PREDICTORS = auto()
    NO_INTERCEPT = auto()
    TOO_FEW_CASES = auto()
    TOO_MANY_CASES = auto()
    TOO_FEW_VALUES = auto()
    TOO_MANY_TERMS = auto()
    TOO_MANY_VARIABLES = auto()
    TOO_FEW_CLUSTERS = auto()
    RESTS_ON_FEW_CLUSTERS = auto()
    SAMPLING_WEIGHTS = auto()
    FREQUENCY_WEIGHTS = auto()
    ROBUST_ERRORS = auto()
    COMPLEX_DESIGN = auto()
    LEVERAGE_ONE = auto()
    LOSES_A_LEVEL = auto()
    ORDER_HAS_GAPS = auto()
    NO_MISSING_VALUES = auto()
    ONE_ITEM = auto()
    TWO_ITEMS = auto()
    CONSTANT_ITEM = auto()
    COLLINEAR_ITEMS = auto()
    NO_PROPER_SOLUTION = auto()
    UNDEFINED = auto()
