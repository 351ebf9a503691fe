# Snakemake deletes a job's outputs before it starts. update() spares a report that someone has just saved there.


rule figures:
    """Draws the figures of one stage's results."""
    input:
        needs("figures"),
    output:
        stored("figures"),
    log:
        logged("figures"),
    priority: 10
    threads: 1
    resources:
        mem_mb=memory("figures"),
    run:
        perform(output[0])


rule section:
    """Writes one model's text and tables."""
    input:
        needs("section"),
    output:
        stored("section"),
    log:
        logged("section"),
    priority: 30
    threads: 1
    resources:
        mem_mb=memory("section"),
    run:
        perform(output[0])


rule results:
    """Gathers every number."""
    input:
        needs("results"),
    output:
        stored("results"),
        update("results/results.json"),
    log:
        logged("results"),
    priority: 5
    threads: 1
    resources:
        mem_mb=memory("results"),
    run:
        perform(output[0])


rule write_up:
    """Puts the sections together and numbers their tables and figures."""
    input:
        needs("write_up"),
    output:
        stored("write_up"),
    log:
        logged("write_up"),
    priority: 30
    threads: 1
    resources:
        mem_mb=memory("write_up"),
    run:
        perform(output[0])


rule layout:
    """Lays out the PDF's pages, while the figures are drawn."""
    input:
        needs("layout"),
    output:
        stored("layout"),
    log:
        logged("layout"),
    priority: 30
    threads: 1
    resources:
        mem_mb=memory("layout"),
    run:
        perform(output[0])


rule pdf:
    """Puts the figures on the pages."""
    input:
        needs("pdf"),
    output:
        stored("pdf"),
        update("results/report.pdf"),
    log:
        logged("pdf"),
    priority: 5
    threads: 1
    resources:
        mem_mb=memory("pdf"),
    run:
        perform(output[0])


rule html:
    """One self-contained web page."""
    input:
        needs("html"),
    output:
        stored("html"),
        update("results/report.html"),
    log:
        logged("html"),
    priority: 20
    threads: 1
    resources:
        mem_mb=memory("html"),
    run:
        perform(output[0])


rule docx:
    """An APA manuscript for Word."""
    input:
        needs("docx"),
    output:
        stored("docx"),
        update("results/report.docx"),
    log:
        logged("docx"),
    priority: 5
    threads: 1
    resources:
        mem_mb=memory("docx"),
    run:
        perform(output[0])


rule archive:
    """One ZIP to deposit, which anyone can verify."""
    input:
        needs("archive"),
    output:
        stored("archive"),
        update("results/archive.zip"),
    log:
        logged("archive"),
    priority: 0
    threads: 1
    resources:
        mem_mb=memory("archive"),
    run:
        perform(output[0])
