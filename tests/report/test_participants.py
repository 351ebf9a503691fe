"""The analysed sample, on variables that need not be in the model."""

import json

import numpy as np
import pytest

from regpipe import regress
from regpipe.engine.fingerprints import software
from regpipe.report.assemble import Provenance, assemble, console_text
from regpipe.report.document import Table, plain_text
from regpipe.report.sections import Options, write_section
from reports import assert_well_formed, document, prose
from support import ROOT, survey


def people():
    """The model loses the first four rows."""
    data = survey(40)
    data.loc[:3, "sleep"] = np.nan
    data["age"] = np.arange(20.0, 60)
    data.loc[[4, 5], "age"] = np.nan
    data["gender"] = ["woman"] * 20 + ["man"] * 17 + ["Jedi <3", "my own & word", None]
    return data


def fitted(describe, data=None, **keys):
    return regress(people() if data is None else data, "mood", ["sleep"], participants=describe, **keys)


def brief(model, **options):
    report = document(model, full=False, **options)
    assert_well_formed(report)
    return report


def cells(report):
    (table,) = (block for block in report.blocks if isinstance(block, Table) and block.key == "main/participants")
    return [[plain_text(cell) for cell in row.cells] for row in table.rows]


def section(model, name):
    return write_section(ROOT, name, {name: model.results}, Options(False, True, 1))


def test_each_variable_is_described_in_the_analysed_cases_that_have_it():
    model = fitted(["age", "gender"])
    found = model.to_dict()["participants"]
    assert model.enter.n == 36
    assert found["age"] == pytest.approx({"n": 34, "mean": 42.5, "sd": (34 * 35 / 12) ** 0.5, "min": 26, "max": 59})
    assert found["gender"]["counts"] == {"Jedi <3": 1, "man": 17, "my own & word": 1, "woman": 16}
    assert (
        "The analyzed sample comprised 36 participants. Age ranged from 26 to 59 (M = 42.50, SD = 9.96) among the 34 "
        "for whom it was known. Gender was man for 17 (48.6%), woman for 16 (45.7%), and another answer for 2 (5.7%) "
        "of the 35 for whom it was known."
    ) in prose(brief(model))
    table = model.participant_table().set_index(["variable", "level"])
    assert table.loc[("gender", "man"), ["n", "share"]].tolist() == pytest.approx([17, 17 / 35])
    assert table.loc["age", "mean"].item() == 42.5


def test_a_study_that_does_not_ask_has_none():
    model = regress(people(), "mood", ["sleep"])
    assert model.participants is None
    assert "participants" not in model.to_dict()
    assert model.participant_table().empty


def test_rare_answers_in_own_words_are_named_only_on_request():
    model = fitted(["gender"], by="sex")
    assert "Jedi" not in "".join(brief(model).texts())
    assert ["Jedi <3"] in [row[:1] for row in cells(brief(model, identifies=True))]
    assert "under the variable’s levels" in "".join(console_text([section(model, "main")]))
    hidden = fitted(["gender"], identify="none").to_dict()
    assert hidden["participants"]["gender"]["counts"] == {"man": 17, "woman": 16, "[…]": 2}
    assert "Jedi" not in json.dumps(hidden)
    groups = model.results.with_rare_answers_pooled().groups.results.values()
    assert sum(group.participants["gender"].counts.get("[…]", 0) for group in groups) == 2
    levels = {"gender": {"levels": ["woman", "man", "Jedi <3", "my own & word"]}}
    assert "Jedi <3 for 1 (2.9%)" in prose(brief(fitted(["gender"], variables=levels)))


def test_two_numbers_are_counted_and_scarce_values_get_no_spread():
    data = people().assign(code=[1, 2, 2, 2] * 10, nothing=np.nan, once=[np.nan] * 39 + [7], same=3)
    model = fitted(["code", "nothing", "once", "same"], data)
    assert (
        "Code was 1 for 9 (25.0%) and 2 for 27 (75.0%). Nothing was missing for all of them. "
        "Once was 7 for the only one for whom it was known. Same was 3 for all of them."
    ) in prose(brief(model))
    found = model.to_dict()["participants"]
    assert (found["nothing"]["n"], found["nothing"]["mean"]) == (0, None)
    assert found["once"]["reasons"] == {"sd": "too_few_cases"}


@pytest.mark.parametrize("kind", ["sampling", "precision", "frequency"])
def test_weights_apply_as_they_do_to_the_descriptives(kind):
    data = people().assign(w=[1, 3] * 20)
    model = fitted(["sleep", "sex"], data, weights={"column": "w", "kind": kind})
    kept = data[4:]
    women = kept[kept.sex == "f"]
    assert model.participants["sleep"].mean == pytest.approx(np.average(kept.sleep, weights=kept.w))
    assert model.participants["sleep"].sd == pytest.approx(model.description.descriptives["sleep"].sd)
    assert model.participants["sex"].shares["f"] == pytest.approx(women.w.sum() / 72)
    assert model.participants["sex"].counts["f"] == (women.w.sum() if kind == "frequency" else len(women))
    expected = "comprised 72 cases" if kind == "frequency" else "were weighted by w; counts were not."
    assert expected in prose(brief(model))


def test_rows_are_not_taken_for_people():
    person = np.repeat(np.arange(6), [5, 5, 5, 5, 5, 15])
    data = survey(40).assign(who=person, age=20 + 10 * person)
    text = prose(brief(fitted(["age", "stress"], data.drop(index=0), id="who")))
    assert "6 participants, each of whom is counted once here. Age ranged from 20 to 70 (M = 45.00," in text
    assert "The remaining characteristics are those of the 39 analyzed rows" in text
    assert "comprised 40 cases" in prose(brief(fitted(["age"], data, cluster="who")))


def test_an_answer_is_rare_if_few_people_gave_it_in_however_many_rows():
    data = survey(120).assign(who=np.arange(120) // 5, job=["lion tamer"] * 5 + ["clerk"] * 115)
    assert fitted(["job"], data, id="who").participants["job"].rare_answers == ("lion tamer",)
    assert fitted(["job"], data).participants["job"].rare_answers == ()


def test_groups_stand_beside_the_whole_sample():
    data = people().assign(arm=["a", "b"] * 20)
    rows = cells(brief(fitted(["age", "gender"], data, by="arm")))
    assert rows[0] == ["age", "17", "42.00 (10.10)", "17", "43.00 (10.10)", "34", "42.50 (9.96)"]
    assert rows[-1] == ["Other answers", "1", "5.6%", "1", "5.9%", "2", "5.7%"]


def test_models_on_one_sample_describe_it_once():
    describe = ["age", "gender", "sex", "site", "stress"]
    first = fitted(describe)
    same = regress(people(), "stress", ["sleep"], participants=describe)
    larger = regress(people(), "mood", ["stress"], participants=describe)
    sections = [section(first, "one"), section(larger, "two"), section(same, "three")]
    provenance = Provenance(first.description.reading, "0" * 64, software())
    report = assemble(ROOT, first.study, sections, provenance, full=False)
    assert_well_formed(report)
    keys = [block.key for block in report.blocks if isinstance(block, Table) and "participants" in block.key]
    assert keys == ["one/participants", "two/participants"]
    assert prose(report).count("the same sample as that described for Model one.") == 1
