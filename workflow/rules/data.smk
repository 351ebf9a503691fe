# From the data file to each model's sample. A docstring's first words are what a run shows as its progress.


rule read:
    """Reading the data: every cell as the file has it."""
    params:
        data_file=setting("data_file"),
    output:
        table=stored("read"),
    log:
        logged("read"),
    priority: 50
    resources:
        mem_mb=study.memory_for_data,
    run:
        call("regpipe.stages.preparation.table", output)


rule read_joined:
    """Reading the files to join: every cell as each file has it."""
    params:
        joined_files=only_with("joined_files"),
    output:
        joined_tables=stored("read_joined"),
    log:
        logged("read_joined"),
    priority: 50
    resources:
        mem_mb=study.memory_for_data,
    run:
        call("regpipe.stages.preparation.joined_tables", output)


rule join:
    """Joining: the other files' columns, in the rows that they match."""
    input:
        table=made_by("read"),
        joined_tables=made_by("read_joined"),
    params:
        joining=setting("joining"),
    output:
        joined=stored("join"),
    log:
        logged("join"),
    priority: 50
    resources:
        mem_mb=study.memory_for_data,
    run:
        call("regpipe.stages.preparation.joined", output)


rule clean:
    """Cleaning: exclusions, missing codes, recodes, ranges and computed variables."""
    input:
        table=made_by("read"),
        joined=if_made_by("join"),
    params:
        name=setting("name"),
        data=setting("data"),
        compute=setting("compute"),
        exclude=setting("exclude"),
        variables=setting("variables"),
        scales=setting("scales"),
        participants=setting("participants"),
        keeps_ids=setting("keeps_ids"),
        identifying_columns=setting("identifying_columns"),
        sample=setting("sample"),
    output:
        cleaned=stored("clean", "model"),
    log:
        logged("clean", "model"),
    priority: 50
    resources:
        mem_mb=study.memory_for_data,
    run:
        call("regpipe.stages.preparation.cleaned", output)


rule score:
    """Scoring: scale scores, then listwise deletion."""
    input:
        cleaned=made_by("clean"),
    output:
        scored=stored("score", "model"),
    log:
        logged("score", "model"),
    priority: 50
    resources:
        mem_mb=study.memory_for_data,
    run:
        call("regpipe.stages.preparation.scored", output)


rule read_second_sample:
    """Reading the second sample: cleaned and scored as the first is."""
    input:
        cleaned=made_by("clean"),
        joined_tables=if_made_by("read_joined"),
    params:
        validation_file=only_with("validation_file"),
        cleaning=setting("cleaning"),
    output:
        second_sample=stored("read_second_sample", "model"),
    log:
        logged("read_second_sample", "model"),
    priority: 40
    resources:
        mem_mb=study.memory_for_data,
    run:
        call("regpipe.stages.preparation.second_sample", output)
