import threading

import numpy as np

import facecore
from facecore.threads import SHARE, SHARES_AHEAD, on_cores, spread


def test_work_is_shared_between_the_cores_that_were_given():
    both = threading.Barrier(2, timeout=20)
    with on_cores(2):
        assert sum(spread(lambda _: both.wait(), range(2 * SHARE))) == SHARE
    assert len(set(spread(lambda _: threading.get_ident(), range(50)))) == 1


def test_results_come_in_order_and_only_a_few_are_made_ahead():
    items = iter(range(1000))
    with on_cores(3):
        results = spread(np.square, items)
        assert [next(results) for _ in range(5)] == [0, 1, 4, 9, 16]
    assert next(items) <= SHARE * SHARES_AHEAD


def test_distances_do_not_depend_on_the_number_of_threads(demo):
    one, three = (facecore.rank(demo / "queries", demo / "gallery", jobs=jobs) for jobs in (1, 3))
    assert one == three
