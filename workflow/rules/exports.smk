# The files with a row for each case.


rule export_scores:
    """Saving scores: the scored data, as CSV."""
    input:
        scored=made_by("score"),
    params:
        only_with("case_data"),
    output:
        csv=update("results/models/{model}/scored.csv"),
    log:
        logged("export_scores", "model"),
    priority: 0
    resources:
        mem_mb=study.memory_for_data,
    run:
        call("workflow/scripts/export_scores.py", output)


rule export_cases:
    """Saving diagnostics: each case's, as CSV."""
    input:
        model=made_by("fit"),
        scored=made_by("score"),
    params:
        only_with("case_data"),
    output:
        csv=update("results/models/{fit}/cases.csv"),
    log:
        logged("export_cases", "fit"),
    priority: 0
    resources:
        mem_mb=study.memory_for_data,
    run:
        call("workflow/scripts/export_cases.py", output)


rule export_predictions:
    """Saving predictions: as CSV."""
    input:
        new_cases=made_by("read_new_cases"),
        predicted=made_by("predict"),
    params:
        only_with("case_data"),
    output:
        csv=update("results/models/{fit}/predictions.csv"),
    log:
        logged("export_predictions", "fit"),
    priority: 0
    resources:
        mem_mb=study.memory_for_data,
    run:
        call("workflow/scripts/export_predictions.py", output)
