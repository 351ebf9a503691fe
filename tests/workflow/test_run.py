"""`run` as the commands and `watch` use it, and the rules as the library mirrors them."""

import inspect
import json
import re
import threading
from importlib import import_module
from pathlib import Path
from types import NoneType
from typing import get_args

import numpy as np
import pyarrow as pa
import pytest

from regpipe import regress
from regpipe.engine import storage
from regpipe.engine.events import CancelledError, Finished, Planned, Started
from regpipe.engine.run import run
from regpipe.errors import StudyError
from regpipe.stages import analyses
from regpipe.stages.lazy import all_stages, stages_in
from support import MODEL, edit, published, results, rules, survey, write_study

BRIEF = "formats: [html]\ndetail: brief\n"


def test_a_run_sends_events_and_prints_nothing(tmp_path, workers, capfd):
    events = []
    working_folder = Path.cwd()
    outcome = run(write_study(tmp_path, MODEL + BRIEF), on_event=events.append, workers=workers)
    assert events[:3] == [Planned(len(outcome.ran)), Started("read", "Reading the data", ""), Finished("read")]
    assert Started("fit", "Fitting", "main") in events
    assert run(tmp_path, workers=workers).ran == []
    edit(tmp_path / "config/config.yaml", "stress", "strss")
    with pytest.raises(StudyError, match="Did you mean"):
        run(tmp_path, workers=workers)
    assert capfd.readouterr() == ("", "")
    assert Path.cwd() == working_folder


def test_a_cancelled_run_stops_its_job_and_leaves_no_report(tmp_path):
    cancel = threading.Event()
    events = []

    def cancel_the_bootstrap(event):
        events.append(event)
        if isinstance(event, Started) and event.rule == "bootstrap":
            cancel.set()

    write_study(tmp_path, MODEL + "    bootstrap: 100000\n" + BRIEF, survey(5000))
    with pytest.raises(CancelledError):
        run(tmp_path, on_event=cancel_the_bootstrap, cancel=cancel)
    assert Finished("bootstrap") not in events
    assert "results/report.html" not in published(tmp_path)


def test_the_workflow_and_the_library_give_the_same_numbers_for_every_stage(tmp_path, workers):
    keys = {
        "blocks": {"A": ["sleep"], "B": ["stress", "site"]},
        "selection": {"methods": ["backward"], "resamples": 10},
        "bootstrap": 100,
        "validation": {"folds": 4},
        "predict": [{"sleep": 7, "stress": 3, "site": "east"}],
        "by": "sex",
    }
    top = {"compute": {"load": "z(w) + q1"}, "participants": ["load"], "exclude": {"Why": "load > 5 and sex == f"}}
    body = "".join(f"{key}: {json.dumps(value)}\n" for key, value in top.items())
    body += f"models: {json.dumps({'main': {'outcome': 'mood'} | keys})}\n{BRIEF}"
    run(write_study(tmp_path, body), workers=workers)
    in_memory = regress(survey(), "mood", **keys, **top)
    assert [name for name in stages_in(analyses) if getattr(in_memory, name) is None] == []
    assert results(tmp_path)["main"] == json.loads(json.dumps(in_memory.to_dict()))


@pytest.mark.parametrize("stage", all_stages())
def test_a_stages_parameters_are_what_its_rule_gives(stage):
    """The library has only the parameters to go by."""
    (rule,) = [rule for rule in rules().values() if f'call("{all_stages()[stage]}"' in rule]
    parameters = inspect.signature(import_module(all_stages()[stage]).run).parameters
    assert f"{stage}=stored(" in rule
    for name, word, source in re.findall(r'(\w+)=(\w*made_by|setting|only_with)\("(\w+)"', rule):
        is_setting = word in ("setting", "only_with")
        assert source == name if is_setting else f"{name}=stored(" in rules()[source]
        if stage == "results" and name in stages_in(analyses):
            continue
        assert (parameters[name].kind is inspect.Parameter.KEYWORD_ONLY) == is_setting
        takes_none = NoneType in get_args(parameters[name].annotation)
        assert word not in (("only_with", "made_by") if takes_none else ("if_made_by",))


def test_every_analysis_is_gathered():
    assert set(re.findall(r"(\w+)=\w*made_by", rules()["gather"])) == {"model", *stages_in(analyses)}


def test_arrays_come_back_from_the_store_as_they_were(tmp_path):
    grid = np.arange(24.0).reshape(4, 6)
    arrays = [grid, np.asfortranarray(grid), grid[::2, 1::2], grid[:0], grid > 7, np.array(3), np.float32(0.1)]
    texts = pa.array(["a", None, "ccc", "a"])
    columns = [texts, texts[1:], texts.dictionary_encode()[1:], texts[:0], pa.array([1.5, None])]
    storage.save([arrays, columns], tmp_path / "stored.pkl")
    loaded_arrays, loaded_columns = storage.load(tmp_path / "stored.pkl")
    for loaded, array in zip(loaded_arrays, arrays, strict=True):
        np.testing.assert_array_equal(loaded, array, strict=True)
    assert loaded_arrays[1].flags.f_contiguous
    assert loaded_columns == columns
