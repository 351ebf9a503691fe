"""One model's share of the report."""

from pathlib import Path

from regpipe.report.charts import Chart
from regpipe.report.context import FitContext, Options
from regpipe.report.discretion import discreet
from regpipe.report.figures import Context, charts_of_fit
from regpipe.report.labels import Labels
from regpipe.report.outdated import refuse_outdated_templates
from regpipe.report.parts import FitParts, Overview, Section
from regpipe.report.words import Words, load_words
from regpipe.report.writer import Writer
from regpipe.stages.results import Results


def write_section(folder: Path, name: str, fits: dict[str, Results], options: Options) -> Section:
    """`fits` holds the results of each outcome, under the prefix of its tables and figures."""
    refuse_outdated_templates(folder)
    words = load_words(folder)
    contexts = _contexts(name, list(fits.values()), words, options)
    writers = [
        Writer(folder, context, words, prefix=prefix, charts=context.charts)
        for prefix, context in zip(fits, contexts, strict=True)
    ]
    # What the outcomes share is written once, from the first.
    shared = writers[0]
    described = contexts[0].described
    return Section(
        name=name,
        method=shared.blocks("method"),
        descriptives=shared.blocks("descriptives") + shared.blocks("results/outcomes"),
        appendix=shared.blocks("measures") if options.full else [],
        fits=[_fit_parts(context, writer) for context, writer in zip(contexts, writers, strict=True)],
        reading=described.reading,
        changes=described.changes,
        participants=shared.blocks("method/participants"),
        sample_key=described.sample_key,
    )


def _contexts(name: str, fits: list[Results], words: Words, options: Options) -> list[FitContext]:
    contexts: list[FitContext] = []
    for results in fits:
        shown = results if options.identifies else discreet(results)
        labels = Labels(shown.description.measures, shown.coding, words["report"]["intercept"])
        charts = _charts(shown, labels, words, is_first=not contexts) if options.full else {}
        contexts.append(FitContext(name, shown, labels, options, charts, siblings=contexts))
    return contexts


def _charts(results: Results, labels: Labels, words: Words, *, is_first: bool) -> dict[str, Chart]:
    context = Context(results.coding, results.enter, labels, words["figures"])
    return charts_of_fit(
        context, results.description, results.diagnosis, results.influence, results.probes, is_first_outcome=is_first
    )


def _fit_parts(context: FitContext, writer: Writer) -> FitParts:
    full = context.options.full
    return FitParts(
        overview=_overview(context),
        summary=writer.blocks("summary") if full else [],
        results=writer.blocks("results"),
        diagnostics=writer.blocks("diagnostics") if full else [],
        appendix=writer.blocks("details") if full else [],
        console=writer.blocks("console"),
    )


def _overview(context: FitContext) -> Overview:
    fit = context.fit
    return Overview(
        model=context.model_name,
        outcome=context.outcome,
        comparable=(context.formula.outcome.name, context.formula.intercept, context.described.sample_key),
        n=fit.n,
        r2=fit.r2,
        adj_r2=fit.adj_r2,
        predicted_r2=fit.predicted_r2,
        aic=fit.aic,
        f=fit.f,
        df1=fit.df1,
        df2=fit.df2,
        p=fit.p,
        failed=context.results.failed_checks,
    )
