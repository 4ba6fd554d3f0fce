import shutil
import subprocess
from html.parser import HTMLParser

import pytest
from support.bench import echo, low_object_at, wall_at
from support.recordings import TracedBench, system1

from system1_agent.recording.replay import incidents
from system1_agent.recording.replay.summary import Spread
from system1_agent.recording.report.timeline import MAX_SLICES, Timeline
from system1_agent.vocabulary import Action, Decider, Decision, Mode, Velocity, Verdict

MARKUP = "</pre></title></svg>\"'><script>document.title='ran'</script><img src=x> {{ 7*7 }}"
HOSTILE = f"{MARKUP}\x1b[2J\u202e\ud800 前方"


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    """A stop for a wall, and a case in which sensor and planner say what they like."""
    bench = TracedBench(tmp_path_factory.mktemp("<b>"), "front", "camera", moves=True, mode="guard")
    bench.run(3, x=0.3, front=wall_at(0.8))
    sees = low_object_at(2.0)
    case = bench.run_to_a_case(front=echo(), camera=lambda b: {**sees(b), "reason": HOSTILE})
    asked = dict.fromkeys(("model", "prompt", "reply"), HOSTILE)
    bench.give(Verdict(case.id, "wait", Decider.PLANNER, HOSTILE, prompt_tokens=321, **asked))
    bench.run(0.5)
    return bench.close()


def test_the_page_tells_each_stop_and_case_and_stands_alone(trace, tmp_path, capsys):
    _, said = system1(capsys, "report", trace, "--out", tmp_path / "new/page.html", "--json")
    assert (said["stops"], said["cases"], said["system1_share"]) == (2, 1, 0.5)
    assert said["distance"] == pytest.approx(1.75, abs=0.15)
    page = Page((tmp_path / "new/page.html").read_text(encoding="utf-8"))
    for words in ("Stop: front sonar 0.1", "wait, by the planner", "321 tokens in", "50%"):
        assert words in page.text
    assert page.addresses and all(each.startswith(("#", "data:")) for each in page.addresses)


def test_text_stays_text(trace, tmp_path, capsys):
    system1(capsys, "report", trace, "--out", tmp_path / "page.html")
    page = Page((tmp_path / "page.html").read_text(encoding="utf-8"))
    assert not page.tags & {"script", "img"}
    assert page.text.count(MARKUP) >= 5 and "前方" in page.text
    assert not set("\x1b\u202e") & set(page.text + system1(capsys, "replay", trace)[1])


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
def test_a_browser_finds_no_markup_in_it_either(trace, tmp_path, capsys):
    system1(capsys, "report", trace, "--out", tmp_path / "page.html")
    options = ["--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom"]
    command = ["chromium", *options, f"--user-data-dir={tmp_path}", tmp_path / "page.html"]
    shown = subprocess.run(command, capture_output=True, check=True, encoding="utf-8", env={})
    page = Page(shown.stdout)
    assert "svg" in page.tags and not page.tags & {"script", "img"} and MARKUP in page.text


def test_a_stretch_or_other_settings_can_be_chosen(trace, tmp_path, capsys):
    def stops(*words):
        said = system1(capsys, "report", trace, "--out", tmp_path / "p.html", "--json", *words)[1]
        return [each["decision"]["sensor"] for each in said["incidents"]]

    assert stops("--from", "4") == ["camera"]
    assert stops("--to", "4") == ["front"]
    assert "camera" not in stops("--set", "sensors.camera.authority=advise")


def test_it_overwrites_nothing_but_a_page(trace, capsys):
    assert "ends in .html" in system1(capsys, "report", trace, "--out", trace / "000001.jsonl")[1]
    below_a_file = trace / "000001.jsonl/page.html"
    assert "cannot be written" in system1(capsys, "report", trace, "--out", below_a_file)[1]


def test_the_latest_incidents_are_shown_and_all_are_counted(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(incidents, "MAX_KEPT", 3)
    bench = TracedBench(tmp_path)
    for _ in range(5):
        bench.run(1.5, x=0.2, front=echo())
        bench.run(0.2, front=echo(0.05))
    system1(capsys, "report", bench.close(), "--out", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "the last 3 of 5" in page and page.count("<article") == 3


def test_the_briefest_stop_shows_on_the_longest_timeline():
    timeline, fast = Timeline(0.0), Velocity(0.3)
    for second in range(20_000):
        allowed, action = (Velocity(), Action.STOP) if second == 5000 else (fast, Action.GO)
        timeline.take(second, Decision(second, Mode.GUARD, fast, allowed, allowed, action))
    assert len(timeline._slices) <= MAX_SLICES
    (left,) = [x for action, x, _ in timeline.bands() if action is Action.STOP]
    assert left == pytest.approx(250, abs=2)


def test_quantiles_are_right_to_a_percent():
    spread = Spread()
    for milliseconds in range(1, 1001):
        spread.add(milliseconds / 1000)
    assert [spread.quantile(0.5), spread.quantile(0.99)] == pytest.approx([0.5, 0.99], rel=0.011)
