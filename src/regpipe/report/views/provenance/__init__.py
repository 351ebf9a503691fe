"""What is needed to repeat the analysis."""

from dataclasses import dataclass

from regpipe.report.assemble import StudyContext

_LIBRARIES = ("numpy", "scipy", "pandas", "pyarrow", "snakemake", "jinja2", "matplotlib", "weasyprint")


@dataclass(frozen=True)
class View:
    regpipe_version: str
    python_version: str
    libraries: list[str]  # each with its version
    checksum: str  # of the data file


def build(context: StudyContext) -> View:
    software = context.provenance.software
    return View(
        regpipe_version=software["regpipe"],
        python_version=software["python"],
        libraries=[f"{library} {software[library]}" for library in _LIBRARIES],
        checksum=context.provenance.checksum,
    )
