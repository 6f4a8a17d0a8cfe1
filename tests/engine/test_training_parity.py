"""What a predictor learns from is, bit for bit, what it is later asked about."""

from collections import defaultdict

import numpy as np
import pytest

from stream_app.engine.engine import Engine
from stream_app.engine.records import Tick
from stream_app.forecast.moments import EVENT, TIMER
from stream_app.forecast.state_index import StateIndex
from stream_app.logs.read import read_log
from stream_app.process.process_file import amended, read_process
from stream_app.replay.stream import stretches
from stream_app.store.memory import MemoryStore
from stream_app.store.runner import Runner
from stream_app.training.examples import collect_examples
from stream_app.training.states import in_states
from stream_app.training.train import train


@pytest.mark.parametrize(
    ("file", "states"),
    [
        ("sepsis.xes.gz", {"abstraction": "multiset", "horizon": "all"}),
        ("helpdesk_full.csv.gz", {"abstraction": "sequence", "horizon": 3, "ignore": ["Wait"]}),
    ],
)
def test_every_prefix_of_a_real_log_has_the_same_features_in_training_and_streaming(
    data, pytestconfig, file, states
):
    process = read_process(pytestconfig.rootpath / "models" / f"{file.partition('.')[0]}.toml")
    sla = {"within": "200h", "calendar": {"hours": "08:00-18:00"}}
    process = amended(process, states=states, sla=sla, cases={"keep_closed": "9000d"})
    log = read_log(data / "logs" / file, process)
    model = train(log.split(0.5)[0], amended(process, cases={"abandon_after": "9000d"}), "average")
    examples = collect_examples(log, model.process, model.vocabulary, StateIndex("set", 1))
    learned = in_states(examples, model.states).moments.rows

    engine, streamed = Engine(model), defaultdict(list)
    runner = Runner(engine, MemoryStore(), cache_size=20)
    for stretch in stretches(log, model.process):
        for step in runner.run([*map(engine.reader.read, stretch.values), Tick(stretch.tick)]):
            for prediction, row in zip(step.predictions, step.moments.rows, strict=True):
                streamed[prediction.case_id].append(row.tobytes())

    assert np.count_nonzero(learned["trigger"] == EVENT) == log.events.height
    assert np.count_nonzero(learned["trigger"] == TIMER) > 1000
    assert [row for case_id in log.case_ids() for row in streamed[case_id]] == [
        row.tobytes() for row in learned
    ]
