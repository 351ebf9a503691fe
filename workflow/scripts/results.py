"""Writes results.json."""

from pathlib import Path
from typing import Any

from regpipe.errors import refusal
from regpipe.names import quote
from regpipe.report.discretion import with_public_rules
from regpipe.stages.results import Results
from regpipe.stages.serialize import dumps, model_entries, plain, result_name
from regpipe.study.settings import DataFile


def run(
    results: dict[str, Results],
    *,
    result_names: dict[str, tuple[str, str | None]],
    alpha: float,
    seed: int,
    keeps_ids: bool,
    data_file: DataFile,
    joined_files: list[DataFile] | None,
    software: dict[str, str],
    json: Path,
) -> None:
    models: dict[str, Any] = {}
    for folder, (model, outcome) in result_names.items():
        shown = results[folder] if keeps_ids else _naming_nobody(results[folder])
        entries = model_entries(result_name(model, outcome), shown)
        if twice := entries.keys() & models.keys():
            raise refusal(f"Two results would be named {quote(min(twice))}. Rename a model.", "models", model)
        models |= entries
    reading = next(iter(results.values())).description.reading
    data = {"sha256": data_file.checksum, **plain(reading)}
    if joined_files:
        joins = zip(joined_files, reading.joins, strict=True)
        data["joins"] = [{"sha256": file.checksum, **plain(join)} for file, join in joins]
    content = {
        "alpha": alpha,
        "seed": seed,
        "models": models,
        "data": data,
        "software": software,
    }
    json.write_bytes(dumps(content).encode())


def _naming_nobody(results: Results) -> Results:
    pooled = results.with_rare_answers_pooled()
    return with_public_rules(pooled) if results.description.reading.is_read_as_today else pooled
