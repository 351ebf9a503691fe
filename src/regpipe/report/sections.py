"""One model's share of the report."""

from math import exp, log
from pathlib import Path
from typing import Any

from markupsafe import escape

from regpipe.analysis.results import Results
from regpipe.report import numbers
from regpipe.report.charts import Chart
from regpipe.report.context import FitContext, Options
from regpipe.report.discretion import discreet
from regpipe.report.figures import CHARTS, Context
from regpipe.report.labels import Labels
from regpipe.report.parts import FitParts, Overview, Section
from regpipe.report.templates import Writer
from regpipe.report.words import load_words
from regpipe.verdicts import assumptions, predictors, sample
from regpipe.verdicts.checks import Status
from regpipe.verdicts.findings import effect_size


def write_section(folder: Path, name: str, fits: dict[str, Results], options: Options) -> Section:
    """`fits` holds the results of each outcome, under the prefix of its tables and figures."""
    words = load_words(folder)
    fits = fits if options.identifies else {prefix: discreet(results) for prefix, results in fits.items()}
    contexts = {prefix: _context(name, results, words, options) for prefix, results in fits.items()}
    every = {"fits": list(contexts.values())}
    sources: list[FitContext] = []
    for results in fits.values():
        charts = _charts(results, words, first=not sources) if options.full else {}
        sources.append(FitContext(name, results, labels_for(results, words), options, charts, siblings=sources))
    writers = [
        Writer(folder, prefix, source.charts, context | every, source)
        for source, (prefix, context) in zip(sources, contexts.items(), strict=True)
    ]
    parts = [
        FitParts(
            overview=_overview(name, results, words),
            summary=writer.blocks("summary") if options.full else [],
            results=writer.blocks("results"),
            diagnostics=writer.blocks("diagnostics") if options.full else [],
            appendix=writer.blocks("details") if options.full else [],
            console=writer.blocks("console"),
        )
        for writer, results in zip(writers, fits.values(), strict=True)
    ]
    shared, description = writers[0], next(iter(fits.values())).description
    return Section(
        name=name,
        method=shared.blocks("method"),
        descriptives=shared.blocks("descriptives") + shared.blocks("results/outcomes"),
        appendix=shared.blocks("measures") if options.full else [],
        fits=parts,
        reading=description.reading,
        changes=description.changes,
    )


def labels_for(results: Results, words: dict[str, dict[str, str]]) -> Labels:
    return Labels(results.description.measures, results.coding, words["report"]["intercept"])


def _charts(results: Results, words: dict[str, dict[str, str]], first: bool) -> dict[str, Chart]:
    context = Context(results.coding, results.enter, labels_for(results, words), words["figures"])
    shown = {"probe": results.probes, "assumptions": results.diagnosis, "influence": results.influence}
    shown |= {"describe": results.description} if first else {}
    return {name: chart for stage, own in shown.items() for name, chart in CHARTS[stage](own, context).items()}


def _context(name: str, results: Results, words: dict[str, dict[str, str]], options: Options) -> dict[str, Any]:
    labels, alpha = labels_for(results, words), results.alpha
    return {
        "name": name,
        "results": results,
        "fit": results.enter,
        "described": results.description,
        "spec": results.spec,
        "coding": results.coding,
        "formula": results.coding.formula,
        "alpha": alpha,
        "level": numbers.exact(100 * (1 - alpha)) + "%",
        "full": options.full,
        "options": options,
        "words": words,
        "outcome": escape(labels.outcome),
        "label": lambda named: escape(labels(named)),
        "labels": lambda names: [escape(labels(named)) for named in names],
        "effect_size": effect_size,
        "unequal_share": assumptions.unequal_share,
        "wrongly_keyed": sample.wrongly_keyed,
        "small_levels": sample.small_levels(results.description.frequencies),
        "cutoffs": {
            k: v for module in (assumptions, predictors, sample) for k, v in vars(module).items() if k.isupper()
        },
        "percent_change": lambda b: exp(min(b, 700)) - 1,
        "doubling": log(2),
    }


def _overview(name: str, results: Results, words: dict[str, dict[str, str]]) -> Overview:
    fit, formula = results.enter, results.coding.formula
    return Overview(
        model=name,
        outcome=labels_for(results, words).outcome,
        comparable=(formula.outcome.name, formula.intercept, results.description.sample_key),
        n=fit.n,
        r2=fit.r2,
        adj_r2=fit.adj_r2,
        predicted_r2=fit.predicted_r2,
        aic=fit.aic,
        f=fit.f,
        df1=fit.df1,
        df2=fit.df2,
        p=fit.p,
        failed=[check for check, verdict in results.checks.items() if verdict.status == Status.FAILED],
    )
