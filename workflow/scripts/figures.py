"""Draws the figures of one stage's results."""

from regpipe.data.labels import with_labels
from regpipe.engine.task import Stored, Task
from regpipe.render.images import png, vector
from regpipe.report.discretion import by_row
from regpipe.report.figures import CHARTS, Context
from regpipe.report.labels import Labels
from regpipe.report.words import load_words


def main(task: Task) -> Stored:
    words, fitted, stage = load_words(task.folder), task.load("enter"), task.job.stage
    coding = fitted["model"].coding
    measures = with_labels(task.load("score")["scored"].measures, task.study.labels)
    labels = Labels(measures, coding, words["report"]["intercept"])
    (shown,) = task.load(stage).values()
    if stage == "influence" and task.study.identify != "reports":
        shown = by_row(shown)
    images = {}
    for name, chart in CHARTS[stage](shown, Context(coding, fitted["enter"], labels, words["figures"])).items():
        image = images[f"{task.job.folder}/{name}"] = png(chart)
        task.output(f"figures/{name}.png").write_bytes(image)
        for kind in ("svg", "pdf") if task.study.figure_files else ():
            task.output(f"figures/{name}.{kind}").write_bytes(vector(chart, kind))
    return images
