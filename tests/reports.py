"""A model's report as a document, without the workflow or any drawing."""

import re

from regpipe.engine.fingerprints import software
from regpipe.report.assemble import Provenance, assemble
from regpipe.report.document import Figure, Heading, Paragraph, Table, plain_text
from regpipe.report.sections import Options, write_section
from support import ROOT


def document(regression, results=None, full=True, identifies=False):
    regression.settings["plots"] = full
    results = results or regression.results
    section = write_section(ROOT, "main", {"main": results}, Options(full, True, 1, identifies))
    reading = results.description.reading
    provenance = Provenance(reading, "0" * 64, software(), ("1" * 64,) * len(reading.joins))
    return assemble(ROOT, regression.study, [section], provenance, full=full)


def prose(report):
    texts = (
        block.note if isinstance(block, Table | Figure) else block.text
        for block in report.blocks
        if not (isinstance(block, Paragraph) and block.style == "reference")
    )
    return "\n".join(map(plain_text, texts))


def page_one(report):
    """Its paragraphs, up to the Method."""
    method = next(i for i, block in enumerate(report.blocks) if isinstance(block, Heading) and block.new_page)
    return "\n".join(plain_text(block.text) for block in report.blocks[:method] if isinstance(block, Paragraph))


def assert_well_formed(report):
    everything = "\n".join([prose(report), *report.texts()])
    assert not re.findall(r"\b(?:nan|NaN|inf|None)\b|p [=<] 0?\.000|−0?\.0+\b|&\w+;|</?\w+>", everything)
    assert not re.findall(r".{0,30}(?: [,;]| \.(?!\d)|\.\.|,,|,\.|\( | \)|  |[=,(] —|was —).{0,20}", prose(report))
    assert not re.findall(
        r"(?i)\b(?:causes?|caused|leads? to|led to|increases?d? the|(?<!design )effect of|impact)\b", prose(report)
    )
    for kind in (Table, Figure):
        labels = [block.label for block in report.blocks if isinstance(block, kind)]
        mentions = [run.text for b in report.blocks if isinstance(b, Paragraph) for run in b.text if run.refers_to]
        mentioned = [label for label in dict.fromkeys(mentions) if label in labels]
        assert mentioned == labels
