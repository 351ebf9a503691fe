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
    joined_checksums: dict[str, str]  # by the name of each joined file


def build(context: StudyContext) -> View:
    software = context.provenance.software
    names = [join.name for join in context.provenance.reading.joins]
    return View(
        regpipe_version=software["regpipe"],
        python_version=software["python"],
        libraries=[f"{library} {software[library]}" for library in _LIBRARIES],
        checksum=context.provenance.checksum,
        joined_checksums=dict(zip(names, context.provenance.joined_checksums, strict=True)),
    )
