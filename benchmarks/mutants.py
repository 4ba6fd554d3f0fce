"""Breaks the trusted code, one small change at a time, and counts what the tests catch.

It lists the changes that no test noticed, and fails if they are more than a tenth. The tests first
run once, to learn which lines each reaches. A change then meets only those that reach its line,
until one fails or its time is up. All results are kept, so a run that was interrupted goes on where
it was, and runs on different files may share the folder.

examples: ./run bench mutants
          ./run bench mutants world/ arbiter.py
          ./run bench mutants envelope.py --seconds 60
"""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import resource
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import hypothesis
import pytest

from ._mutations import Mutant, Source
from ._tables import ROOT, markdown

CORE = ROOT / "system1_agent/arbitration"
FILES = sorted([CORE / "arbiter.py", *CORE.glob("safety/[!_]*.py"), *CORE.glob("world/[!_]*.py")])
TESTS = ["test/arbitration", "test/promises", "test/recording/trace"]
LEAST_KILLED = 0.9
# A mutant is killed if a test takes so many times as long, or waits so many s, or needs so much.
SLOWER, PATIENCE, MOST_BYTES = 5, 120, 3 * 10**9


class Reach(NamedTuple):
    seconds: float  # of CPU time
    lines: dict[str, set[int]]  # by file


class Log:
    """Values by key, in a file that only grows, so an interruption loses at most its last line."""

    def __init__(self, file: Path) -> None:
        self._file, self.values = file, dict[str, Any]()
        self.read()

    def read(self) -> None:
        for line in self._file.read_text().splitlines() if self._file.exists() else ():
            with suppress(ValueError):
                self.values.update([json.loads(line)])

    def add(self, key: str, *values: object) -> None:
        self.values[key] = values
        with self._file.open("a") as file:
            file.write(f"\n{json.dumps([key, values])}")


class Runner:
    """A pytest plugin that runs the collected tests for each mutant, in a forked child."""

    def __init__(self, files: list[Path], seconds: float, folder: Path) -> None:
        self.mutants: list[Mutant] = []
        self.survivors: list[tuple[Mutant, str]] = []
        self._files, self._seconds = files, seconds
        code = sorted([*ROOT.glob("system1_agent/**/*.py"), *ROOT.glob("test/**/*.py")])
        self._version = hashlib.sha256(b"".join(map(Path.read_bytes, code))).hexdigest()[:16]
        self._reached = Log(folder / f"reached-{self._version}.jsonl")
        # By mutant: the version, the test that killed it, and the tests that it survived.
        self._results = Log(folder / "results.jsonl")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        sources = {file: Source(ROOT, file) for file in FILES}
        tests = {test.nodeid: test for test in session.items}
        reach = self._reach(list(sources.values()), tests)
        self.mutants = [mutant for file in self._files for mutant in sources[file].mutants()]
        kills: Counter[tuple[str, str, str]] = Counter()
        seen: Counter[str] = Counter()
        cheapest = _cheapest_first(reach)
        for number, mutant in enumerate(self.mutants, 1):
            file, function = mutant.source.name, mutant.function
            name = f"{file} {function}: {mutant.change}"
            seen[name] += 1
            key = f"{name} #{seen[name]}"
            version, killer, met = self._results.values.get(key, ("", "", []))
            # First the test that killed it before, and then those that killed its neighbours.
            order = {
                test: (test != killer, -kills[file, function, test], -kills[file, "", test])
                for test in cheapest
                if mutant.line in reach[test].lines.get(file, ())
            }
            if version != self._version:
                killer, met = "", []
            chosen = self._affordable(sorted(order, key=order.__getitem__), met, reach)
            if not killer and chosen:
                limits = [(tests[test], reach[test].seconds) for test in chosen]
                killer = _in_child(partial(_try, mutant, limits))
                met = [] if killer else [*met, *map(_short, chosen)]
                self._results.add(key, self._version, killer, met)
            kills.update([(file, function, killer), (file, "", killer)])
            if not killer:
                self.survivors.append((mutant, f"{len(met)} of {len(order)} tests"))
            print(f"[{number}/{len(self.mutants)}] {len(self.survivors)} survived", file=sys.stderr)
        return True

    def _affordable(self, tests: list[str], met: list[str], reach: dict[str, Reach]) -> list[str]:
        """Those that it has not met yet, for as long as its time lasts."""
        done = set(met)
        spent = sum(reach[test].seconds for test in tests if _short(test) in done)
        chosen = []
        for test in tests:
            if spent < self._seconds and _short(test) not in done:
                chosen.append(test)
                spent += reach[test].seconds
        return chosen

    def _reach(self, sources: list[Source], tests: dict[str, pytest.Item]) -> dict[str, Reach]:
        new = [test for name, test in tests.items() if name not in self._reached.values]
        print(f"running {len(new)} tests without a mutant", file=sys.stderr)
        if failed := _in_child(partial(_record, sources, new, self._reached)):
            print(f"{failed} fails", file=sys.stderr)
        if failed or not tests:
            pytest.exit("the tests must pass without a mutant")
        self._reached.read()
        return {
            name: Reach(took, {file: set(at) for file, at in lines.items()})
            for name, (took, lines) in self._reached.values.items()
            if name in tests
        }


def _short(test: str) -> str:
    return hashlib.sha256(test.encode()).hexdigest()[:8]


def _cheapest_first(reach: dict[str, Reach]) -> list[str]:
    """The cases of one test are much alike, so each further one counts as dearer."""
    cases: Counter[str] = Counter()
    costs = {}
    for test in sorted(reach, key=lambda test: reach[test].seconds):
        function = test.partition("[")[0]
        cases[function] += 1
        costs[test] = reach[test].seconds * cases[function]
    return sorted(costs, key=costs.__getitem__)


def _passes(test: pytest.Item) -> bool:
    test.ihook.pytest_runtest_protocol(item=test, nextitem=None)
    return not test.session.testsfailed


def _record(sources: list[Source], tests: list[pytest.Item], log: Log) -> Iterator[str]:
    reached: dict[str, set[int]] = {source.name: set() for source in sources}
    for source in sources:
        source.record(reached[source.name])
    for test in tests:
        yield test.nodeid
        started = time.process_time()
        if not _passes(test):
            return
        lines = {name: sorted(each) for name, each in reached.items() if each}
        log.add(test.nodeid, round(time.process_time() - started, 4), lines)
        for each in reached.values():
            each.clear()
    yield ""


def _try(mutant: Mutant, tests: list[tuple[pytest.Item, float]]) -> Iterator[str]:
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    mutant.apply()
    for test, seconds in tests:
        yield test.nodeid
        signal.setitimer(signal.ITIMER_PROF, SLOWER * seconds + 2)
        signal.alarm(PATIENCE)
        if not _passes(test):
            return
    yield ""


def _in_child(run: Callable[[], Iterator[str]]) -> str:
    """`run` yields each test before it begins, and "" at the end. Returns the last of these."""
    read, write = os.pipe()
    if not (child := os.fork()):
        try:
            for test in run():
                os.write(write, f"{test}\n".encode())
        finally:
            os._exit(0)
    os.close(write)
    with os.fdopen(read, encoding="utf-8") as begun:
        lines = begun.read().splitlines()
    os.waitpid(child, 0)
    if not lines:
        pytest.exit("the code could not be changed")
    return lines[-1]


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        "./run bench mutants", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("files", nargs="*", help="parts of paths in arbitration/ (default: all)")
    parser.add_argument("--seconds", type=float, default=10, help="of tests for one change (10)")
    parser.add_argument("--tests", nargs="+", default=TESTS, help=f"({' '.join(TESTS)})")
    parser.add_argument("--out", type=Path, default=ROOT / "out/mutants", help="for the results")
    options = parser.parse_args(arguments)
    named = {f"/{file.relative_to(CORE)}": file for file in FILES}
    for part in options.files:
        if not any(f"/{part}" in name for name in named):
            parser.error(f"{part} is none of {', '.join(name[1:] for name in named)}")
    files = [f for name, f in named.items() if any(f"/{p}" in name for p in options.files or [""])]
    options.out.mkdir(parents=True, exist_ok=True)
    runner = Runner(files, options.seconds, options.out)
    # The tests' own profile inherits this. Shrinking a failure would only take time.
    hypothesis.settings.register_profile("unshrunk", phases=[hypothesis.Phase.generate])
    hypothesis.settings.load_profile("unshrunk")
    quiet = ["-s", "-p", "no:terminal", "-p", "no:timeout", "-o", "addopts=--import-mode=importlib"]
    tests = [str(ROOT / each) for each in options.tests]
    if pytest.main([*tests, *quiet], plugins=[runner]) != pytest.ExitCode.OK:
        print("bench mutants: the tests must pass without a mutant", file=sys.stderr)
        return 2
    return _report(runner.mutants, runner.survivors)


def _report(mutants: list[Mutant], survivors: list[tuple[Mutant, str]]) -> int:
    for mutant, tests in survivors:
        print(f"{mutant.source.name}:{mutant.line}: {mutant.change} (met {tests})")
    made = Counter(mutant.source.name for mutant in mutants)
    left = Counter(mutant.source.name for mutant, _ in survivors)
    rows = [[Path(name).name, str(count), str(count - left[name])] for name, count in made.items()]
    killed = len(mutants) - len(survivors)
    rows.append(["all", str(len(mutants)), f"{killed} ({killed / len(mutants):.1%})"])
    print(f"\n{markdown(['file', 'mutants', 'killed'], rows)}")
    return int(killed < LEAST_KILLED * len(mutants))


if __name__ == "__main__":
    sys.exit(main())
