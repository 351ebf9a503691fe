# From the numbers to the documents.
#
# Snakemake deletes a job's outputs before it starts. update() spares a file that someone has just saved there.


rule results:
    """Saving results.json: every number, unrounded."""
    input:
        results=made_by("gather"),
    params:
        result_names=setting("result_names"),
        alpha=setting("alpha"),
        seed=setting("seed"),
        keeps_ids=setting("keeps_ids"),
        data_file=setting("data_file"),
        joined_files=setting("joined_files"),
        software=setting("software"),
    output:
        json=report(update("results/results.json"), category="Reports"),
    log:
        logged("results"),
    priority: 5
    resources:
        mem_mb=study.memory_for_pages,
    run:
        call("workflow/scripts/results.py", output)


rule figures:
    """Drawing figures: each as a PNG, and on request as SVG and PDF."""
    input:
        description=made_by("describe"),
        model=made_by("fit"),
        enter=made_by("enter"),
        diagnosis=made_by("assumptions"),
        influence=made_by("influence"),
        probes=made_by("probe"),
    params:
        only_with("plots"),
        folder=setting("folder"),
        is_first_outcome=setting("is_first_outcome"),
        labels=setting("labels"),
        words=setting("words"),
        prints_ids=setting("prints_ids"),
        figure_files=setting("figure_files"),
    output:
        images=stored("figures", "fit"),
    log:
        logged("figures", "fit"),
    priority: 10
    resources:
        mem_mb=study.memory_for_data,
    run:
        call("workflow/scripts/figures.py", output)


rule section:
    """Writing: one model's text, and each of its tables as CSV."""
    input:
        results=made_by("gather"),
    params:
        name=setting("name"),
        labels=setting("labels"),
        templates=setting("templates"),
        full=setting("full"),
        case_data=setting("case_data"),
        seed=setting("seed"),
        prints_ids=setting("prints_ids"),
    output:
        section=stored("section", "model"),
    log:
        logged("section", "model"),
    priority: 30
    resources:
        mem_mb=study.memory_for_data,
    run:
        call("workflow/scripts/section.py", output)


rule write_up:
    """Writing up: the sections in order, with their tables and figures numbered."""
    input:
        sections=made_by("section"),
    params:
        title=setting("title"),
        authors=setting("authors"),
        note=setting("note"),
        paper=setting("paper"),
        data=setting("data"),
        identify=setting("identify"),
        templates=setting("templates"),
        full=setting("full"),
        data_file=setting("data_file"),
        joined_files=setting("joined_files"),
        software=setting("software"),
    output:
        document=stored("write_up"),
        summary=update("results/summary.txt"),
    log:
        logged("write_up"),
    priority: 30
    resources:
        mem_mb=study.memory_for_pages,
    run:
        call("workflow/scripts/write_up.py", output)


rule layout:
    """Laying out pages: with a gap for each figure, while the figures are drawn."""
    input:
        document=made_by("write_up"),
    params:
        only_with("wants_pdf"),
        style=setting("style"),
    output:
        pages=stored("layout"),
    log:
        logged("layout"),
    priority: 30
    resources:
        mem_mb=study.memory_for_pages,
    run:
        call("workflow/scripts/layout.py", output)


rule pdf:
    """Saving report.pdf: the figures, on their pages."""
    input:
        pages=made_by("layout"),
        images=if_made_by("figures"),
    output:
        pdf=report(update("results/report.pdf"), category="Reports"),
    log:
        logged("pdf"),
    priority: 5
    resources:
        mem_mb=study.memory_for_pages,
    run:
        call("workflow/scripts/pdf.py", output)


rule html:
    """Saving report.html: one page that needs no other file."""
    input:
        document=made_by("write_up"),
        images=if_made_by("figures"),
    params:
        only_with("wants_html"),
        style=setting("style"),
    output:
        html=report(update("results/report.html"), category="Reports"),
    log:
        logged("html"),
    priority: 20
    resources:
        mem_mb=study.memory_for_pages,
    run:
        call("workflow/scripts/html.py", output)


rule docx:
    """Saving report.docx: an APA manuscript for Word."""
    input:
        document=made_by("write_up"),
        images=if_made_by("figures"),
    params:
        only_with("wants_docx"),
    output:
        docx=report(update("results/report.docx"), category="Reports"),
    log:
        logged("docx"),
    priority: 5
    resources:
        mem_mb=study.memory_for_pages,
    run:
        call("workflow/scripts/docx.py", output)


rule archive:
    """Archiving: one ZIP to deposit, which anyone can verify."""
    input:
        table=made_by("read"),
        joined_tables=if_made_by("read_joined"),
        results_json=made_by("results"),
    params:
        study=setting("study"),
        study_text=setting("study_text"),
        data_file=setting("data_file"),
        checksums=setting("checksums"),
        templates=setting("templates"),
    output:
        archive=update("results/archive.zip"),
        contents=update("results/archive-contents.txt"),
    log:
        logged("archive"),
    priority: 0
    resources:
        mem_mb=study.memory_for_data,
    run:
        call("workflow/scripts/archive.py", output)


rule exhibit:
    """Lets one table or figure be a target. Which of them there are is known only once they are made."""
    input:
        study.maker_of_exhibit,
    output:
        update("results/models/{fit}/{kind,tables|figures}/{name,[^/]+}"),
    localrule: True
    run:
        study.require_exhibit(wildcards, output)
