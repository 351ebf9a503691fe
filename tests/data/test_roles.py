"""The columns of a design are treated as the table of roles says."""

from dataclasses import fields

import numpy as np
import pytest

from regpipe import StudyError
from regpipe.data.cleaning.clean import clean, clean_second_file
from regpipe.data.readers.frames import frame_table
from regpipe.data.roles import ROLES
from regpipe.data.sample.design import Design
from regpipe.data.sample.score import score
from regpipe.study.schema import Analysis, SampleSpec
from support import survey

MODEL = {"outcome": "mood", "predictors": ["sleep"]}
WEIGHTS = {"column": "w", "kind": "sampling"}


def study_of(models, **keys):
    return Analysis.model_validate({"data": {"path": "first.csv"}, "models": models} | keys)


def test_each_role_has_its_key_and_each_column_of_a_design_its_role():
    assert {role.key for role in ROLES} <= SampleSpec.model_fields.keys()
    assert {role.field for role in ROLES} == {column.name for column in fields(Design)} - {"weight_kind"}


def test_a_gap_in_the_weights_or_clusters_deletes_the_case_and_one_in_the_order_does_not():
    data = survey(20).astype({"school": float, "stress": float})
    data.loc[0, "w"] = 0
    data.loc[1, "w"] = np.nan
    data.loc[2, "school"] = np.nan
    data.loc[3, "stress"] = np.nan
    study = study_of({"main": MODEL | {"weights": WEIGHTS, "cluster": "school", "order": "stress"}})
    scored = score(clean(frame_table(data), study, "main"))
    assert scored.sample.cases.rows.tolist() == list(range(3, 20))
    assert (scored.accounts.excluded, scored.accounts.incomplete) == (1, 2)
    assert scored.sample.design.weights.tolist() == data.w[3:].tolist()
    assert scored.sample.design.clusters.tolist() == data.school[3:].factorize()[0].tolist()
    np.testing.assert_array_equal(scored.sample.design.order, data.stress[3:])


def test_taking_rows_numbers_the_clusters_again_and_keeps_their_gaps():
    design = Design(clusters=np.array([0, -1, 1, 2, 1]), order=np.array([5.0, 4, 3, 2, 1]))
    taken = design.take(np.array([3, 1, 2, 4]))
    assert taken.clusters.tolist() == [0, -1, 1, 1]
    assert taken.order.tolist() == [2, 4, 3, 1]


def test_a_second_sample_needs_the_weights_and_no_second_file_needs_the_clusters():
    files = {"validation": {"data": "second.csv"}, "predict": "second.csv"}
    study = study_of({"main": MODEL | files | {"weights": WEIGHTS, "cluster": "school"}})
    first = clean(frame_table(survey()), study, "main")
    bare = frame_table(survey()[["mood", "sleep"]])
    assert len(clean_second_file(bare, study, "main", first, "predict").cases) == 80
    with pytest.raises(StudyError, match='no column "w"') as refused:
        clean_second_file(bare, study, "main", first, "validation")
    assert "school" not in str(refused.value)


def test_a_cluster_of_one_model_is_not_named_by_another():
    table = frame_table(survey().assign(clinic=["Elmwood", "Oakfield", "Ashby", "Firle"] * 20))
    rules = {"Elmwood closed": "clinic == Elmwood"}
    whole = study_of({"plain": MODEL, "clustered": MODEL | {"cluster": "clinic"}}, exclude=rules)
    part = study_of({"plain": MODEL}, exclude=rules)

    def reason(study, **options):
        return clean(table, study, "plain", **options).exclusions[0].public_reason

    assert reason(part) == "Elmwood closed"
    assert reason(whole) == "[…] closed"
    assert reason(part, identifying=whole.identifying_columns) == "[…] closed"
