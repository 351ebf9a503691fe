rule read:
    """Reads the data file as it is."""
    input:
        needs("read"),
    output:
        stored("read"),
    log:
        logged("read"),
    priority: 50
    threads: 1
    resources:
        mem_mb=memory("read"),
    run:
        perform(output[0])


rule clean:
    """Applies exclusions, missing codes, recodes and range checks."""
    input:
        needs("clean"),
    output:
        stored("clean"),
    log:
        logged("clean"),
    priority: 50
    threads: 1
    resources:
        mem_mb=memory("clean"),
    run:
        perform(output[0])


rule score:
    """Scores the scales and deletes incomplete cases."""
    input:
        needs("score"),
    output:
        stored("score"),
    log:
        logged("score"),
    priority: 50
    threads: 1
    resources:
        mem_mb=memory("score"),
    run:
        perform(output[0])


rule export_scores:
    """Saves the scored data as CSV."""
    input:
        needs("export_scores"),
    output:
        stored("export_scores"),
    log:
        logged("export_scores"),
    priority: 0
    threads: 1
    resources:
        mem_mb=memory("export_scores"),
    run:
        perform(output[0])
