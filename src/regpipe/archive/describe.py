"""What an archive says of itself: its README, its codebook and its RO-Crate metadata."""

import csv
import io
import json
import mimetypes
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

from regpipe import RELEASE_DATE, __version__
from regpipe.archive.edition import Published
from regpipe.data.records import Changes, Item, Measure
from regpipe.data.roles import ROLES
from regpipe.names import inert, listing, number_text, tidy
from regpipe.report.document import Document, Figure, Table, plain_text
from regpipe.stages.analyses.description import Description
from regpipe.study.schema import Study, VariableSpec

_STAND_INS = ", ".join(role.stand_in.note for role in ROLES if role.stand_in)
_DATA = {
    "used": "It holds only the cleaned values of the columns that the analysis uses. IDs are replaced by row numbers, "
    f"{_STAND_INS}, and an excluded row holds only its number and the reason.",
    "raw": "It holds the data file as it was, with every column.",
    "none": "It holds no data and no per-case file. To verify it you need the original data file.",
}
# The key under models.NAME in results.json that each table's numbers come from.
_SOURCES = {
    "enter": ("coefficients", "terms", "anova"),
    "assumptions": ("collinearity-table",),
    "influence": ("flags", "influential"),
    "selection": ("trace", "subsets", "selected"),
    "scales": ("items",),
    "frequencies": ("categories",),
    "marginal_means": ("means",),
    "simple_slopes": ("slopes",),
    "conditional_products": ("products",),
    "sample.exclusions": ("exclusions",),
    "group_differences": ("group-tests",),
    "enter, of each outcome or group": ("outcomes", "groups"),
    "enter, of each model": ("overview", "comparable"),
}
_NOT_FROM_RESULTS = {"first-rows": "scored.csv", "wording": "codebook.csv", "changes": "the study file and the data"}
_LONGEST_RULE = 2000


def contents_note(study: Study, published: Published) -> str:
    lines = [f"archive: {{data: {study.archive.data}}}. {_DATA[study.archive.data]}"]
    lines += [f"Columns in {path}: {', '.join(columns)}" for path, columns in published.columns.items()]
    if published.ready_made:
        lines.append(f"Held ready-made, without all that they were computed from: {', '.join(published.ready_made)}")
    return "\n".join(lines)


def _source(block: Table | Figure) -> str:
    folder, _, name = block.key.rpartition("/")
    if isinstance(block, Figure):
        return f"results/models/{folder}/figures/{name}.png | the data"
    kind = re.sub(r"-\d+$", "", name)
    key = next((key for key, kinds in _SOURCES.items() if kind in kinds), kind)
    source = _NOT_FROM_RESULTS.get(kind, f"`{key}`")
    file = f"results/models/{folder}/tables/{name}.csv" if folder else "the report"
    return f"{file} | {source}"


def _cell(text: str) -> str:
    return re.sub(r"([\\|<>*`\[\]])", r"\\\1", tidy(text))


def readme(study: Study, document: Document, published: Published, checksums: dict[str, str]) -> str:
    """`checksums` are those of the original files."""
    lines = [f"# {_cell(document.title)}\n"]
    if study.note:
        lines.append(f"{_cell(study.note)}\n")
    lines += [
        f"This archive holds a regression study made with regpipe {__version__}. {_DATA[study.archive.data]}",
        "The reports and every number are in `results/`, and `codebook.csv` describes the variables.\n",
        *_how_to_reproduce(study, published),
        "## Original data\n",
        "| Stands for | SHA-256 of the original file |\n|---|---|",
    ]
    paths = published.paths
    lines += [f"| {_cell(paths[path])} | {digest} |" for path, digest in checksums.items() if path in paths]
    for path, join in published.merged:
        rows = f"{join.matched:,} of {join.matched + join.unmatched:,} rows"
        lines.append(
            f"| A file that was joined to {_cell(paths[study.data.path])}, and matched {rows} | {checksums[path]} |"
        )
    if published.rules:
        lines += ["\n## Exclusions\n", "| Reason | Rule in the original study |\n|---|---|"]
        lines += [f"| {_cell(reason)} | {_cell(rule[:_LONGEST_RULE])} |" for reason, rule in published.rules]
    if published.formulas:
        lines += ["\n## Computed variables\n", "| Variable | Expression in the original study |\n|---|---|"]
        lines += [f"| {_cell(name)} | {_cell(formula)} |" for name, formula in published.formulas.items()]
    if published.ready_made:
        names = ", ".join(map(_cell, published.ready_made))
        lines.append(f"\nA rerun takes these as they stand, since what they are made of is not all published: {names}.")
    lines += [
        "\n## Where each table and figure comes from\n",
        "Keys are those under `models.NAME` in `results/results.json`.\n",
        "| In the report | Title | File | Source |\n|---|---|---|---|",
    ]
    exhibits = [block for block in document.blocks if isinstance(block, Table | Figure)]
    lines += [f"| {block.label} | {_cell(plain_text(block.title))} | {_source(block)} |" for block in exhibits]
    return "\n".join(lines) + "\n"


def _how_to_reproduce(study: Study, published: Published) -> list[str]:
    needs_data = study.archive.data == "none"
    lines = [
        "## To reproduce it\n",
        "With Python 3.11 or later and regpipe installed:\n",
        f"    regpipe verify archive.zip{' --data ORIGINAL_FILE' if needs_data else ''}\n",
        "This checks every checksum, runs the study again, and compares all it makes. To rebuild the reports with",
        "the very software that made them, unpack the archive and, if you trust its source, run in its folder:\n",
        "    python3 -m venv .venv",
        "    .venv/bin/pip install -r software/requirements.txt ./software",
        "    mv results published-results",
        "    .venv/bin/regpipe run\n",
    ]
    if needs_data:
        places = listing([f"`{path}`" for path in published.paths.values()], most=len(published.paths))
        lines.append(f"First save the original data as {places}.\n")
    lines.append("A PDF also needs the Pango library. `sha256sum -c SHA256SUMS` checks the files without regpipe.\n")
    return lines


def codebook(study: Study, descriptions: Iterable[Description], cleaning: dict[str, Changes]) -> str:
    """`cleaning` is what was done to the original data."""
    rows: dict[str, list[str]] = {}
    for described in descriptions:
        items = {item.name: item for key in described.recipe.scales.values() for item in key.items}
        for name, measure in described.measures.items():
            spec = study.variables.get(name) or VariableSpec.model_construct()
            changes = cleaning.get(name) or Changes()
            bounds = spec.range or (items[name].range if name in items else ())
            rows[name] = [
                name,
                spec.column or ("" if measure.scale or name in study.compute else name),
                measure.description or measure.label,
                _kind(name, spec, described, items),
                " to ".join(map(number_text, bounds)),
                _levels(spec, measure),
                "; ".join(changes.missing_codes),
                study.compute.get(name) or measure.computed_as or _made_as(measure, changes),
            ]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["variable", "column", "label", "type", "range", "levels", "missing codes", "made as"])
    writer.writerows([inert(cell) for cell in row] for row in rows.values())
    return "\ufeff" + text.getvalue()


def _kind(name: str, spec: VariableSpec, described: Description, items: dict[str, Item]) -> str:
    if name in described.scales:
        return "scale"
    if name in items:
        return "item"
    if name in described.frequencies:
        return "categorical"
    if name in described.recipe.design.values() and name not in described.descriptives:
        return "design"
    return "categorical" if spec.is_categorical else "numeric"


def _levels(spec: VariableSpec, measure: Measure) -> str:
    if not spec.levels:
        return "; ".join(measure.levels)
    return "; ".join(label if code == label else f"{code} = {label}" for code, label in spec.levels.items())


def _made_as(measure: Measure, changes: Changes) -> str:
    if measure.scale is None:
        return "; ".join(f"{old} = {new or 'missing'}" for old, new in changes.recode.items())
    items = [f"{item.name} (reversed)" if item.reversed else item.name for item in measure.scale.items]
    return f"{measure.scale.score} of {', '.join(items)}"


def crate(study: Study, title: str, digests: dict[str, str]) -> str:
    """RO-Crate 1.1. Its date is the study's or else the release's, so that the same study gives the same bytes."""
    types = mimetypes.MimeTypes()  # Python's own table, not this computer's
    files = [
        {
            "@id": quote(name),
            "@type": "File",
            "name": name,
            "identifier": f"sha256:{digest}",
            "encodingFormat": types.guess_type(name)[0] or "application/octet-stream",
        }
        for name, digest in digests.items()
    ]
    people = [{"@id": f"#author-{i}", "@type": "Person", "name": name} for i, name in enumerate(study.authors, 1)]
    root: dict[str, Any] = {
        "@id": "./",
        "@type": "Dataset",
        "name": title or "A regression study",
        "description": f"A multiple regression study made with regpipe {__version__}. {_DATA[study.archive.data]}",
        "datePublished": str(study.archive.date or RELEASE_DATE),
        "license": {"@id": "#license"},
        "hasPart": [{"@id": file["@id"]} for file in files],
    }
    if people:
        root["author"] = [{"@id": person["@id"]} for person in people]
    terms = study.archive.license or "No licence stated"
    licence = {
        "@id": "#license",
        "@type": "CreativeWork",
        "name": terms,
        "description": f"{terms}. The files under software/ have the MIT licence.",
    }
    descriptor = {
        "@id": "ro-crate-metadata.json",
        "@type": "CreativeWork",
        "about": {"@id": "./"},
        "conformsTo": {"@id": "https://w3id.org/ro/crate/1.1"},
    }
    graph = [descriptor, root, licence, *people, *files]
    return json.dumps({"@context": "https://w3id.org/ro/crate/1.1/context", "@graph": graph}, indent=1) + "\n"
