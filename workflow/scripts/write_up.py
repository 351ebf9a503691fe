"""Builds the document, and the few lines that a run ends with."""

from regpipe.engine.task import Stored, Task
from regpipe.render.fonts import font_warning
from regpipe.report.assemble import Provenance, assemble, console_text


def main(task: Task) -> Stored:
    sections = [stored["section"] for stored in task.load_all("section")]
    provenance = Provenance(sections[0].reading, task.checksums[task.study.data.path], task.software)
    document = assemble(task.folder, task.study, sections, provenance, full=task.full)
    lines = [*console_text(sections), font_warning(document.texts())]
    task.output("summary.txt").write_bytes("".join(f"{line}\n" for line in lines if line).encode())
    return {"document": document}
