"""What an archive says of itself: its README, its codebook and its RO-Crate metadata."""

import csv
import io
import json
import mimetypes
import re
from collections.abc import Container, Iterable
from typing import Any
from urllib.parse import quote

from regpipe import RELEASE_DATE, __version__
from regpipe.archive.derive import Published
from regpipe.data.records import Changes
from regpipe.names import inert, number_text, tidy
from regpipe.report.document import Document, Figure, Table, plain_text
from regpipe.stages.description import Description
from regpipe.study.schema import Study

_DATA = {
    "used": "It holds only the cleaned values of the columns that the models use. IDs are replaced by row numbers, "
    "clusters are numbered, an order is given as ranks, and an excluded row holds only its number and the reason.",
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


def contents_note(study: Study, published: Published) -> str:
    lines = [f"archive: {{data: {study.archive.data}}}. {_DATA[study.archive.data]}"]
    lines += [f"Columns in {path}: {', '.join(columns)}" for path, columns in published.columns.items()]
    return "\n".join(lines)


def _source(block: Table | Figure) -> str:
    folder, _, name = block.key.rpartition("/")
    if isinstance(block, Figure):
        return f"results/models/{folder}/figures/{name}.png | the data"
    kind = re.sub(r"-\d+$", "", name)
    key = next((key for key, kinds in _SOURCES.items() if kind in kinds), kind)
    file = f"results/models/{folder}/tables/{name}.csv" if folder else "the report"
    return f"{file} | {_NOT_FROM_RESULTS.get(kind, f'`{key}`')}"


def _cell(text: str) -> str:
    return re.sub(r"([\\|<>*`\[\]])", r"\\\1", tidy(text))


def readme(study: Study, document: Document, published: Published, originals: dict[str, str]) -> str:
    needs_data = study.archive.data == "none"
    exhibits = [block for block in document.blocks if isinstance(block, Table | Figure)]
    rules = [f"| {_cell(reason)} | {_cell(rule[:2000])} |" for reason, rule in published.rules]
    return "\n".join(
        [
            f"# {_cell(document.title)}\n",
            *([f"{_cell(study.note)}\n"] if study.note else []),
            f"This archive holds a regression study made with regpipe {__version__}. {_DATA[study.archive.data]}",
            "The reports and every number are in `results/`, and `codebook.csv` describes the variables.\n",
            "## To reproduce it\n",
            "With Python 3.11 or later and regpipe installed:\n",
            f"    regpipe verify archive.zip{' --data ORIGINAL_FILE' if needs_data else ''}\n",
            "This checks every checksum, runs the study again, and compares all it makes. To rebuild the reports with",
            "the very software that made them, unpack the archive and, if you trust its source, run in its folder:\n",
            "    python3 -m venv .venv",
            "    .venv/bin/pip install -r software/requirements.txt ./software",
            "    mv results published-results",
            "    .venv/bin/regpipe run\n",
            *([f"First save the original data as `{published.paths[study.data.path]}`.\n"] if needs_data else []),
            "A PDF also needs the Pango library. `sha256sum -c SHA256SUMS` checks the files without regpipe.\n",
            "## Original data\n",
            "| Stands for | SHA-256 of the original file |\n|---|---|",
            *(f"| {_cell(path)} | {digest} |" for path, digest in originals.items()),
            *(["\n## Exclusions\n", "| Reason | Rule in the original study |\n|---|---|", *rules] if rules else []),
            "\n## Where each table and figure comes from\n",
            "Keys are those under `models.NAME` in `results/results.json`.\n",
            "| In the report | Title | File | Source |\n|---|---|---|---|",
            *(f"| {block.label} | {_cell(plain_text(block.title))} | {_source(block)} |" for block in exhibits),
            "",
        ]
    )


def codebook(study: Study, descriptions: Iterable[Description], cleaning: dict[str, Changes]) -> str:
    """`cleaning` is what was done to the original data."""
    rows: dict[str, list[str]] = {}
    for described in descriptions:
        items = {item.name: item for key in described.recipe.scales.values() for item in key.items}
        kinds: dict[str, Container[str]] = {"scale": described.scales, "item": items}
        kinds |= {"categorical": described.frequencies, "numeric": described.descriptives}
        for name, measure in described.measures.items():
            spec, changes, key = study.variables.get(name), cleaning.get(name), measure.scale
            bounds = (spec and spec.range) or (items[name].range if name in items else ())
            made = key and f"{key.score} of " + ", ".join(
                item.name + " (reversed)" * item.reversed for item in key.items
            )
            rows[name] = [
                name,
                (spec and spec.column) or ("" if key else name),
                measure.description or measure.label,
                next((kind for kind, names in kinds.items() if name in names), "design"),
                " to ".join(map(number_text, bounds)),
                "; ".join(
                    [label if c == label else f"{c} = {label}" for c, label in spec.levels.items()]
                    if spec and spec.levels
                    else measure.levels
                ),
                "; ".join(changes.missing_codes if changes else ()),
                made
                or "; ".join(f"{old} = {new or 'missing'}" for old, new in (changes.recode if changes else {}).items()),
            ]
    text = io.StringIO()
    csv.writer(text).writerow(["variable", "column", "label", "type", "range", "levels", "missing codes", "made as"])
    csv.writer(text).writerows([inert(cell) for cell in row] for row in rows.values())
    return "\ufeff" + text.getvalue()


def crate(study: Study, title: str, digests: dict[str, str]) -> str:
    """RO-Crate 1.1. Its date is the study's or else the release's, so that the same study gives the same bytes."""
    types = mimetypes.MimeTypes()  # Python's own table, not this computer's
    files = [
        {"@id": quote(name), "@type": "File", "name": name, "identifier": f"sha256:{digest}"}
        | {"encodingFormat": types.guess_type(name)[0] or "application/octet-stream"}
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
    root |= {"author": [{"@id": person["@id"]} for person in people]} if people else {}
    terms = study.archive.license or "No licence stated"
    licence = {"@id": "#license", "@type": "CreativeWork", "name": terms}
    licence["description"] = f"{terms}. The files under software/ have the MIT licence."
    descriptor = {"@id": "ro-crate-metadata.json", "@type": "CreativeWork", "about": {"@id": "./"}}
    descriptor["conformsTo"] = {"@id": "https://w3id.org/ro/crate/1.1"}
    graph = [descriptor, root, licence, *people, *files]
    return json.dumps({"@context": "https://w3id.org/ro/crate/1.1/context", "@graph": graph}, indent=1) + "\n"
