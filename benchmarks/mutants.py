"""Breaks the code that limits speed, one small change at a time, and counts what the tests catch.

It lists the changes that no test noticed, and fails if they are more than a tenth. Results are
kept, so a run that was interrupted goes on where it was.

examples: ./run bench mutants
          ./run bench mutants envelope.py
"""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import signal
import sys
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import hypothesis
import pytest

from ._mutations import Mutant, mutants_of
from ._tables import ROOT, markdown

SAFETY, TESTS = ROOT / "system1_agent/arbitration/safety", ROOT / "test/arbitration/safety"
FILES = ["envelope.py", "footprint.py", "situation.py", "speed_limiter.py", "rules.py"]
FILES += [file.name for file in sorted(SAFETY.glob("*_checks.py"))]
LEAST_KILLED = 0.9
PATIENCE = 20  # s for one test; a mutant that hangs it is killed


class Runner:
    """A pytest plugin that runs the collected tests once for each mutant, in a forked child."""

    def __init__(self, mutants: list[Mutant], file: Path) -> None:
        self.survivors: list[Mutant] = []
        self._mutants, self._file = mutants, file
        # By mutant: the version of the code and tests that was tried, and the test that killed it.
        self._kept = json.loads(file.read_text()) if file.exists() else {}
        sources = sorted([*SAFETY.parent.rglob("*.py"), *TESTS.rglob("*.py")])
        self._version = hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        took = {test: _duration(test) for test in session.items}
        if session.testsfailed or not took:
            pytest.exit("the tests must pass without a mutant")
        kills: Counter[tuple[str, str]] = Counter()
        seen: Counter[str] = Counter()
        for number, mutant in enumerate(self._mutants, 1):
            seen[mutant.name] += 1
            key = f"{mutant.name} #{seen[mutant.name]}"
            version, killer = self._kept.get(key, ("", ""))
            if version != self._version:
                # First the test that killed it before, and then those that killed its neighbours.
                order = {
                    test: (test.nodeid != killer, -kills[mutant.function, test.nodeid], seconds)
                    for test, seconds in took.items()
                }
                killer = _killer(mutant, sorted(order, key=order.__getitem__))
                self._kept[key] = self._version, killer
                self._file.write_text(json.dumps(self._kept))
            kills[mutant.function, killer] += 1
            self.survivors += [] if killer else [mutant]
            print(
                f"[{number}/{len(self._mutants)}] {len(self.survivors)} survived", file=sys.stderr
            )
        return True


def _duration(test: pytest.Item) -> float:
    started = time.monotonic()
    test.ihook.pytest_runtest_protocol(item=test, nextitem=None)
    return time.monotonic() - started


def _killer(mutant: Mutant, tests: list[pytest.Item]) -> str:
    """The test that failed, hung or crashed; empty if all passed."""
    read, write = os.pipe()
    if not (child := os.fork()):
        try:
            mutant.apply()
            for test in tests:
                os.write(write, f"{test.nodeid}\n".encode())
                signal.alarm(PATIENCE)
                _duration(test)
                if test.session.testsfailed:
                    break
            else:
                os.write(write, b"\n")
        finally:
            os._exit(0)
    os.close(write)
    with os.fdopen(read, encoding="utf-8") as begun:
        lines = begun.read().splitlines()
    os.waitpid(child, 0)
    return lines[-1]


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        "./run bench mutants", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("files", nargs="*", default=FILES, help=", ".join(FILES))
    parser.add_argument("--out", type=Path, default=ROOT / "out/mutants.json", help="for results")
    options = parser.parse_args(arguments)
    if unknown := set(options.files) - set(FILES):
        parser.error(f"{unknown.pop()} is none of {', '.join(FILES)}")
    options.out.parent.mkdir(parents=True, exist_ok=True)
    mutants = [mutant for name in options.files for mutant in mutants_of(SAFETY / name)]
    runner = Runner(mutants, options.out)
    # The tests' own profile inherits this. Shrinking a failure would only take time.
    hypothesis.settings.register_profile("unshrunk", phases=[hypothesis.Phase.generate])
    hypothesis.settings.load_profile("unshrunk")
    quiet = ["-s", "-p", "no:terminal", "-p", "no:timeout", "-o", "addopts=--import-mode=importlib"]
    if pytest.main([str(TESTS), *quiet], plugins=[runner]) != pytest.ExitCode.OK:
        print("bench mutants: the tests must pass without a mutant", file=sys.stderr)
        return 2
    for mutant in runner.survivors:
        print(f"{mutant.file.name}:{mutant.line}: {mutant.change}")
    made, left = (Counter(m.file.name for m in each) for each in (mutants, runner.survivors))
    rows = [[name, str(count), str(count - left[name])] for name, count in made.items()]
    killed = len(mutants) - len(runner.survivors)
    rows.append(["all", str(len(mutants)), f"{killed} ({killed / len(mutants):.1%})"])
    print(f"\n{markdown(['file', 'mutants', 'killed'], rows)}")
    return int(killed < LEAST_KILLED * len(mutants))


if __name__ == "__main__":
    sys.exit(main())
