"""Mutants must really change the running code, or a score would mean nothing."""

import importlib
import sys

import pytest

from benchmarks._mutations import Source

CODE = """
MOST = 2


class Counter:
    count = 0

    def add(self, is_wanted):
        if is_wanted:
            self.count = MOST
        return self.count
"""


@pytest.fixture
def source(tmp_path, monkeypatch):
    (tmp_path / "mutated.py").write_text(CODE)
    monkeypatch.syspath_prepend(tmp_path)
    yield Source(tmp_path, tmp_path / "mutated.py")
    del sys.modules["mutated"]


def test_each_mutant_changes_what_a_live_method_does(source):
    counter, results = importlib.import_module("mutated").Counter, {}
    for mutant in source.mutants():
        mutant.apply()
        results[mutant.line, mutant.change] = counter().add(True)
    assert results == {
        (9, "if is_wanted: -> if not is_wanted:"): 0,
        (10, "self.count = MOST -> pass"): 0,
        (10, "MOST -> MOST + 1"): 3,
    }


@pytest.mark.parametrize(("is_wanted", "lines"), [(True, {9, 10, 11}), (False, {9, 11})])
def test_the_lines_that_a_test_reaches_are_recorded(source, is_wanted, lines):
    source.record(reached := set())
    assert importlib.import_module("mutated").Counter().add(is_wanted) == 2 * is_wanted
    assert reached == lines
