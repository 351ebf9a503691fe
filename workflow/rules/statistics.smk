# From a sample to every number that is reported.


rule fit:
    """Fitting: codes the terms and solves the model."""
    input:
        cleaned=made_by("clean"),
        scored=made_by("score"),
    params:
        outcome=setting("outcome"),
        alpha=setting("alpha"),
        errors=setting("errors"),
        corrects_few_clusters=setting("corrects_few_clusters"),
    output:
        model=stored("fit", "fit"),
    log:
        logged("fit", "fit"),
    priority: 50
    resources:
        mem_mb=study.memory_for_data,
    run:
        call("regpipe.stages.preparation.model", output)


rule enter:
    """Testing the terms: the model with all of them at once."""
    input:
        model=made_by("fit"),
    output:
        enter=stored("enter", "fit"),
    log:
        logged("enter", "fit"),
    priority: 50
    resources:
        mem_mb=study.memory_for_data,
    run:
        call("regpipe.stages.analyses.enter", output)


rule describe:
    """Describing: descriptives, correlations, reliability and missing data."""
    input:
        cleaned=made_by("clean"),
        scored=made_by("score"),
        model=first_made_by("fit"),
    params:
        plots=setting("plots"),
        variables=setting("variables"),
    output:
        description=stored("describe", "model"),
    log:
        logged("describe", "model"),
    priority: 40
    resources:
        mem_mb=study.memory_for_data,
    run:
        call("regpipe.stages.analyses.description", output)


rule participants:
    """Describing participants: the analysed sample, on variables that need not be in the model."""
    input:
        cleaned=made_by("clean"),
        scored=made_by("score"),
    params:
        only_with("described"),
    output:
        participants=stored("participants", "model"),
    log:
        logged("participants", "model"),
    priority: 40
    resources:
        mem_mb=study.memory_for_data,
    run:
        call("regpipe.stages.analyses.participants", output)


rule assumptions:
    """Checking assumptions: tests, plots, and a trial of remedies for those that fail."""
    input:
        model=made_by("fit"),
        scored=made_by("score"),
        enter=made_by("enter"),
    params:
        plots=setting("plots"),
    output:
        diagnosis=stored("assumptions", "fit"),
    log:
        logged("assumptions", "fit"),
    priority: 45
    resources:
        mem_mb=study.memory_for_data,
    run:
        call("regpipe.stages.analyses.diagnosis", output)


rule influence:
    """Checking influence: the cases that matter most, and a refit without them."""
    input:
        model=made_by("fit"),
        scored=made_by("score"),
    output:
        influence=stored("influence", "fit"),
    log:
        logged("influence", "fit"),
    priority: 40
    resources:
        mem_mb=study.memory_for_data,
    run:
        call("regpipe.stages.analyses.influence", output)


rule probe:
    """Probing: adjusted means, simple slopes, curves, comparisons, importance and power."""
    input:
        model=made_by("fit"),
        scored=made_by("score"),
    params:
        compare=setting("compare"),
        power=setting("power"),
    output:
        probes=stored("probe", "fit"),
    log:
        logged("probe", "fit"),
    priority: 40
    resources:
        mem_mb=study.memory_for_data,
    run:
        call("regpipe.stages.analyses.probes", output)


rule hierarchical:
    """Fitting the steps: each block in turn."""
    input:
        model=made_by("fit"),
        enter=made_by("enter"),
    params:
        steps=only_with("steps"),
    output:
        hierarchical=stored("hierarchical", "fit"),
    log:
        logged("hierarchical", "fit"),
    priority: 40
    resources:
        mem_mb=study.memory_for_data,
    run:
        call("regpipe.stages.analyses.hierarchical", output)


rule select:
    """Selecting: backward, forward, stepwise or best subsets."""
    input:
        model=made_by("fit"),
    params:
        selection=only_with("selection"),
    output:
        selection=stored("select", "fit"),
    log:
        logged("select", "fit"),
    priority: 40
    resources:
        mem_mb=study.memory_for_data,
    run:
        call("regpipe.stages.analyses.selection", output)


rule stability:
    """Repeating the selection: the whole search, in bootstrap resamples."""
    input:
        model=made_by("fit"),
    params:
        repeated_selection=only_with("repeated_selection"),
        seed=setting("seed"),
    output:
        stability=stored("stability", "fit"),
    log:
        logged("stability", "fit"),
    priority: 40
    resources:
        mem_mb=study.memory_for_data,
    run:
        call("regpipe.stages.analyses.stability", output)


rule bootstrap:
    """Bootstrapping: BCa intervals."""
    input:
        model=made_by("fit"),
        scored=made_by("score"),
        enter=made_by("enter"),
    params:
        bootstrap=only_with("bootstrap"),
        seed=setting("seed"),
    output:
        bootstrap=stored("bootstrap", "fit"),
    log:
        logged("bootstrap", "fit"),
    priority: 45
    resources:
        mem_mb=study.memory_for_data,
    run:
        call("regpipe.stages.analyses.bootstrap", output)


rule validate:
    """Validating: by cross-validation, and on a second sample."""
    input:
        model=made_by("fit"),
        second_sample=if_made_by("read_second_sample"),
    params:
        validation=only_with("validation"),
        seed=setting("seed"),
    output:
        validation=stored("validate", "fit"),
    log:
        logged("validate", "fit"),
    priority: 40
    resources:
        mem_mb=study.memory_for_data,
    run:
        call("regpipe.stages.analyses.validation", output)


rule read_new_cases:
    """Reading the cases to predict: from the study file's list, or from a file."""
    input:
        cleaned=made_by("clean"),
        model=made_by("fit"),
        joined_tables=if_made_by("read_joined"),
    params:
        predict=only_with("predict"),
        predict_file=setting("predict_file"),
        cleaning=setting("cleaning"),
    output:
        new_cases=stored("read_new_cases", "fit"),
    log:
        logged("read_new_cases", "fit"),
    priority: 40
    resources:
        mem_mb=study.memory_for_data,
    run:
        call("regpipe.stages.preparation.new_cases", output)


rule predict:
    """Predicting: each new case, with its intervals."""
    input:
        model=made_by("fit"),
        scored=made_by("score"),
        new_cases=made_by("read_new_cases"),
    output:
        predicted=stored("predict", "fit"),
    log:
        logged("predict", "fit"),
    priority: 40
    resources:
        mem_mb=study.memory_for_data,
    run:
        call("regpipe.stages.preparation.predicted", output)


rule list_predictions:
    """Listing predictions: those that are reported."""
    input:
        model=made_by("fit"),
        new_cases=made_by("read_new_cases"),
        predicted=made_by("predict"),
    params:
        case_data=setting("case_data"),
    output:
        predictions=stored("list_predictions", "fit"),
    log:
        logged("list_predictions", "fit"),
    priority: 40
    resources:
        mem_mb=study.memory_for_data,
    run:
        call("regpipe.stages.analyses.predictions", output)


rule groups:
    """Fitting within groups: the analyses again in each level of a variable, and whether the levels differ."""
    input:
        cleaned=made_by("clean"),
        scored=made_by("score"),
        model=made_by("fit"),
    params:
        by=only_with("by"),
        spec=setting("spec"),
        seed=setting("seed"),
    output:
        groups=stored("groups", "fit"),
    log:
        logged("groups", "fit"),
    priority: 45
    resources:
        mem_mb=study.memory_for_data,
    run:
        call("regpipe.stages.analyses.groups", output)


rule gather:
    """Gathering: every analysis of one fit."""
    input:
        model=made_by("fit"),
        enter=made_by("enter"),
        description=made_by("describe"),
        participants=if_made_by("participants"),
        diagnosis=made_by("assumptions"),
        influence=made_by("influence"),
        probes=made_by("probe"),
        hierarchical=if_made_by("hierarchical"),
        selection=if_made_by("select"),
        stability=if_made_by("stability"),
        bootstrap=if_made_by("bootstrap"),
        validation=if_made_by("validate"),
        predictions=if_made_by("list_predictions"),
        groups=if_made_by("groups"),
    params:
        spec=setting("spec"),
    output:
        results=stored("gather", "fit"),
    log:
        logged("gather", "fit"),
    priority: 40
    resources:
        mem_mb=study.memory_for_data,
    run:
        call("regpipe.stages.preparation.results", output)
