# regpipe: from raw survey data to an APA 7 report.
#
# Each stored file has, in its name, a fingerprint of everything that it depends on: its part of the study file, the
# data, the code, the templates and the library versions. A change gives a new name, which Snakemake then makes.

from regpipe.engine.session import attach

session = attach(workflow)
needs, stored, logged, memory, perform = session.needs, session.stored, session.logged, session.memory, session.perform


wildcard_constraints:
    job=r"[^/]+",


rule all:
    default_target: True
    input:
        session.targets(),
    localrule: True


include: "workflow/rules/data.smk"
include: "workflow/rules/statistics.smk"
include: "workflow/rules/report.smk"


onsuccess:
    session.succeeded()
