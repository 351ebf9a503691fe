"""Least squares stays in the folders named linear, and only a few modules lead there."""

import ast

from regpipe.resources import PACKAGE

AREAS = [
    "numerics",
    "inference",
    "models",
    "selection",
    "resampling",
    "probes",
    "describing",
    "diagnostics",
    "verdicts",
]
LEADING_THERE = {
    "models/estimators.py",  # chooses the estimator
    "selection/selected.py",
    "selection/stability.py",
    "describing/correlations.py",  # a correlation is a least-squares slope, whatever the model is
    "diagnostics/influence.py",
}


def imported_names(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_shared_modules_import_nothing_of_least_squares():
    importers = set()
    for area in AREAS:
        for file in (PACKAGE / area).rglob("*.py"):
            path = file.relative_to(PACKAGE)
            if "linear" not in path.parts and any("linear" in name.split(".") for name in imported_names(file)):
                importers.add(path.as_posix())
    assert importers == LEADING_THERE
