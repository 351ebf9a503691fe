rule enter:
    """Factors the design and fits all terms at once."""
    input:
        needs("enter"),
    output:
        stored("enter"),
    log:
        logged("enter"),
    priority: 50
    threads: 1
    resources:
        mem_mb=memory("enter"),
    run:
        perform(output[0])


rule describe:
    """Descriptives, correlations, reliability and missing data."""
    input:
        needs("describe"),
    output:
        stored("describe"),
    log:
        logged("describe"),
    priority: 40
    threads: 1
    resources:
        mem_mb=memory("describe"),
    run:
        perform(output[0])


rule assumptions:
    """Tests the assumptions and tries remedies for those that fail."""
    input:
        needs("assumptions"),
    output:
        stored("assumptions"),
    log:
        logged("assumptions"),
    priority: 45
    threads: 1
    resources:
        mem_mb=memory("assumptions"),
    run:
        perform(output[0])


rule influence:
    """Finds influential cases and refits without them."""
    input:
        needs("influence"),
    output:
        stored("influence"),
    log:
        logged("influence"),
    priority: 40
    threads: 1
    resources:
        mem_mb=memory("influence"),
    run:
        perform(output[0])


rule export_cases:
    """Saves each case's diagnostics as CSV."""
    input:
        needs("export_cases"),
    output:
        stored("export_cases"),
    log:
        logged("export_cases"),
    priority: 0
    threads: 1
    resources:
        mem_mb=memory("export_cases"),
    run:
        perform(output[0])


rule hierarchical:
    """Fits each block in turn."""
    input:
        needs("hierarchical"),
    output:
        stored("hierarchical"),
    log:
        logged("hierarchical"),
    priority: 40
    threads: 1
    resources:
        mem_mb=memory("hierarchical"),
    run:
        perform(output[0])


rule select:
    """Backward, forward, stepwise and best-subset selection."""
    input:
        needs("select"),
    output:
        stored("select"),
    log:
        logged("select"),
    priority: 40
    threads: 1
    resources:
        mem_mb=memory("select"),
    run:
        perform(output[0])


rule stability:
    """Repeats the selection in bootstrap resamples."""
    input:
        needs("stability"),
    output:
        stored("stability"),
    log:
        logged("stability"),
    priority: 40
    threads: 1
    resources:
        mem_mb=memory("stability"),
    run:
        perform(output[0])


rule probe:
    """Adjusted means, simple slopes, curves, comparisons, importance and power."""
    input:
        needs("probe"),
    output:
        stored("probe"),
    log:
        logged("probe"),
    priority: 40
    threads: 1
    resources:
        mem_mb=memory("probe"),
    run:
        perform(output[0])


rule bootstrap:
    """BCa intervals."""
    input:
        needs("bootstrap"),
    output:
        stored("bootstrap"),
    log:
        logged("bootstrap"),
    priority: 45
    threads: 1
    resources:
        mem_mb=memory("bootstrap"),
    run:
        perform(output[0])


rule validate:
    """Cross-validation and a second sample."""
    input:
        needs("validate"),
    output:
        stored("validate"),
    log:
        logged("validate"),
    priority: 40
    threads: 1
    resources:
        mem_mb=memory("validate"),
    run:
        perform(output[0])


rule predict:
    """Predicts new cases."""
    input:
        needs("predict"),
    output:
        stored("predict"),
    log:
        logged("predict"),
    priority: 40
    threads: 1
    resources:
        mem_mb=memory("predict"),
    run:
        perform(output[0])


rule groups:
    """Repeats the model within each level of a variable."""
    input:
        needs("groups"),
    output:
        stored("groups"),
    log:
        logged("groups"),
    priority: 45
    threads: 1
    resources:
        mem_mb=memory("groups"),
    run:
        perform(output[0])
