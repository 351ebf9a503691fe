"""Writes results.json."""

from regpipe.analysis.serialize import dumps, model_entries, plain, result_name
from regpipe.engine.task import Stored, Task
from regpipe.errors import refusal
from regpipe.names import quote


def main(task: Task) -> Stored:
    models: Stored = {}
    for job, results in task.results().items():
        entries = model_entries(result_name(job.model, job.outcome if results.spec.outcomes else None), results)
        if twice := entries.keys() & models.keys():
            raise refusal(f"Two results would be named {quote(min(twice))}. Rename a model.", "models", job.model)
        models |= entries
    study, reading = task.study, results.description.reading
    content = {
        "alpha": study.alpha,
        "seed": study.seed,
        "models": models,
        "data": {"sha256": task.checksums[study.data.path], **plain(reading)},
        "software": task.software,
    }
    task.output("results.json").write_bytes(dumps(content).encode())
    return {}
