"""What the search has found stays mended. Each line of the file is one shrunk scenario."""

from pathlib import Path

import pytest

from benchmarks._search.episode import Episode
from benchmarks._search.scenario import Scenario

FOUND = Path(__file__).with_name("findings.jsonl").read_text().splitlines()


@pytest.mark.parametrize("line", range(1, len(FOUND) + 1))
def test_it_ends_without_harm_or_trap(line):
    assert Episode(Scenario.parse(FOUND[line - 1])).run().fault is None
