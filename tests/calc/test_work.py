import gc

import pytest

from llmcalc.calc import work


def test_collecting_garbage_does_not_use_up_a_lines_time(monkeypatch):
    clock = [0]
    monkeypatch.setattr(work, "thread_time", lambda: clock[0])

    class Slow:
        def __del__(self):
            clock[0] += 5

    with work.Work(1):
        cycle = Slow()
        cycle.own = cycle
        del cycle
        gc.collect()
        assert clock == [5]
        work.check_time()
        clock[0] += 2
        with pytest.raises(work.OutOfTimeError):
            work.check_time()
