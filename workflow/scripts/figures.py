"""Draws the figures of one fit."""

from regpipe.data.labels import with_labels
from regpipe.diagnostics.influence import Influence
from regpipe.engine.fingerprints import TemplateFiles
from regpipe.engine.task import Publish
from regpipe.inference.records import Unavailable
from regpipe.models.fit import Fit
from regpipe.models.model import Model
from regpipe.render.images import png, vector
from regpipe.report.discretion import by_row
from regpipe.report.figures import Context, charts_of_fit
from regpipe.report.labels import Labels
from regpipe.report.words import load_words
from regpipe.stages.analyses.description import Description
from regpipe.stages.analyses.diagnosis import Diagnosis
from regpipe.stages.analyses.probes import Probes


def run(
    description: Description,
    model: Model,
    enter: Fit,
    diagnosis: Diagnosis,
    influence: Influence | Unavailable,
    probes: Probes,
    *,
    folder: str,
    is_first_outcome: bool,
    labels: dict[str, str],
    words: TemplateFiles,
    prints_ids: bool,
    figure_files: bool,
    publish: Publish,
) -> dict[str, bytes]:
    """Gives each PNG by the key of its figure."""
    wording = load_words(words.folder)
    label = Labels(with_labels(description.measures, labels), model.coding, wording["report"]["intercept"])
    context = Context(model.coding, enter, label, wording["figures"])
    shown_influence = influence if prints_ids else by_row(influence)
    charts = charts_of_fit(context, description, diagnosis, shown_influence, probes, is_first_outcome=is_first_outcome)
    images = {}
    for name, chart in charts.items():
        images[f"{folder}/{name}"] = png(chart)
        publish(f"{folder}/figures/{name}.png").write_bytes(images[f"{folder}/{name}"])
        for kind in ("svg", "pdf") if figure_files else ():
            publish(f"{folder}/figures/{name}.{kind}").write_bytes(vector(chart, kind))
    return images
