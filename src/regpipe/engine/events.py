"""What a run tells its caller as it goes."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from regpipe.errors import RegpipeError
from regpipe.names import listing
from regpipe.resources import RESULTS


@dataclass(frozen=True)
class Waiting:
    def __str__(self) -> str:
        return "Waiting for another run in this folder to finish."


@dataclass(frozen=True)
class MovedAside:
    paths: list[Path]  # their new places

    def __str__(self) -> str:
        names = listing([path.as_posix() for path in self.paths])
        return f"Moved aside, as not what regpipe last wrote in {RESULTS}: {names}"


@dataclass(frozen=True)
class Planned:
    due: int  # jobs


@dataclass(frozen=True)
class Started:
    rule: str
    doing: str
    model: str  # empty for a job of the whole study


@dataclass(frozen=True)
class Finished:
    rule: str


Event = Waiting | MovedAside | Planned | Started | Finished
OnEvent = Callable[[Event], None]


class CancelledError(RegpipeError):
    def __init__(self) -> None:
        super().__init__("Stopped.")
