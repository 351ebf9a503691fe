# regpipe: from raw survey data to an APA 7 report.
#
# The rules are the method. A rule's function receives its inputs and its params by name, and nothing else:
#
#   made_by("score")         what that rule made. Where it runs for each of several models or fits: all, by folder
#   if_made_by("select")     the same, or None where the study does not ask for that rule
#   first_made_by("fit")     the same, for a model's first fit alone
#   setting("seed")          a key of the study file, or something that follows from one (regpipe/study/settings.py)
#   only_with("bootstrap")   a setting without which the rule is left out, and so is each rule that needs its result
#   stored("score", "model") where the function's result is kept: once for each model, each fit, or the study
#   call(code, output)       the function: `run` in that module or script
#
# A fit is one outcome of one model. A job's fingerprint covers its params, its inputs' fingerprints, the code and the
# libraries' versions, and no file made under another fingerprint is ever used.

from regpipe.engine.attach import attach
from regpipe.engine.method import logged
from regpipe.engine.method import stored

study = attach(workflow)
made_by = study.made_by
if_made_by = study.if_made_by
first_made_by = study.first_made_by
setting = study.setting
only_with = study.only_with
call = study.call


wildcard_constraints:
    model=r"[^/]+",
    fit=r"[^/]+(/(?!tables/|figures/)[^/]+)?",


rule all:
    """Everything but the archive."""
    default_target: True
    input:
        study.default_targets,
    localrule: True


include: "workflow/rules/data.smk"
include: "workflow/rules/statistics.smk"
include: "workflow/rules/exports.smk"
include: "workflow/rules/report.smk"


study.plan_from(workflow.rules)


onsuccess:
    study.succeeded()
