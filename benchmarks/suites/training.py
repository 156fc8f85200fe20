"""The five default trainings, against the tuned peer with scikit-learn's default of one job."""

from collections.abc import Iterator
from functools import partial

import textop
from benchmarks.accuracy_peers import expert_pipeline
from benchmarks.harness import TABLES, Row, Tables, best_time, race


def run(tables: Tables) -> Iterator[Row]:
    our_time = peer_time = 0.0
    for table in TABLES:
        *fields, goal = schema = textop.load_schema(tables.path(table, "schema.json"))
        rows = tables.read(table)
        peer, inputs = expert_pipeline(fields, goal, characters=True, jobs=1)
        ours = best_time(partial(textop.train, rows, goal.name, schema), most=1)
        theirs = best_time(partial(peer.fit, inputs(rows), rows[goal.name]), most=1)
        our_time, peer_time = our_time + ours, peer_time + theirs
        yield race(table, ours, "words + characters", theirs)
    yield race("the five trainings", our_time, "words + characters", peer_time)
