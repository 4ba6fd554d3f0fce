"""The live page in a real Chromium, against real nodes.

With SYSTEM1_SCREENSHOTS set to a folder, it leaves pictures of each state there.
"""

import http.client
import os
import re
import shutil
import signal
import time
from array import array
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright
from sensor_msgs.msg import BatteryState, Image
from support.graph import Graph

from system1_agent.learning.planner_score import load_cases
from system1_agent.perception.camera.images import decompress

SENSORS = {
    "front": {"type": "range", "topic": "front", "mount": {"x": 0.15}, "timeout": 3},
    "camera": {
        "type": "camera",
        "topic": "image",
        "mount": {"x": 0.15, "z": 0.12, "pitch": 0.25},
        "timeout": 3,
    },
}
MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


class Operator:
    def __init__(self, graph, page, address):
        self.graph, self.page, self.address = graph, page, address

    def sees(self, selector, text=""):
        """The graph's streams run only while it waits, so the browser is asked without waiting."""
        found, due = self.page.locator(selector).filter(has_text=text), 0

        def is_shown():
            nonlocal due
            if time.monotonic() < due:
                return False
            due = time.monotonic() + 0.2
            return found.first.is_visible()

        self.graph.wait(is_shown, f"{selector} with {text!r}")
        return found.first

    def says(self, text):
        self.sees("#words").fill(text)
        self.page.keyboard.press("Enter")

    def resumes(self):
        self.sees("#resume").focus()
        self.page.keyboard.down("Space")
        self.sees("#doing", "Standing")
        self.page.keyboard.up("Space")

    def photograph(self, name):
        for width, scheme in (
            ((390, "dark"), (1280, "light")) if "SYSTEM1_SCREENSHOTS" in os.environ else ()
        ):
            self.page.set_viewport_size({"width": width, "height": 850})
            self.page.emulate_media(color_scheme=scheme)
            self.graph.next(self.graph.decisions) if name != "lost" else None
            self.page.screenshot(
                path=Path(os.environ["SYSTEM1_SCREENSHOTS"], f"{name}_{width}.png")
            )


def show(graph, blocked):
    """A box on the floor, or that floor without it. Without noise it would count as frozen."""
    picture = decompress(next(c for c in load_cases() if c.case.id == "alone_17").background.frame)
    if not blocked:
        picture[40:100, 35:125] = picture[40:100, :1]
    frames = [array("B", (picture // 2 * 2 + n).tobytes()) for n in (0, 1)]

    def image():
        frames.reverse()
        return graph.stamped(
            Image(width=160, height=120, step=480, encoding="rgb8", data=frames[0])
        )

    graph.stream("image", image, rate=4)


@pytest.fixture(scope="module")
def operator():
    if not shutil.which("chromium"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not installed")
    settings = {"mode": "guard", "sensors": SENSORS, "ui": {"enabled": True, "port": 0}}
    with Graph(settings) as graph, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), env={})
        page, faults, fetched = browser.new_page(viewport={"width": 390, "height": 850}), [], []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: fetched.append(request.url))
        page.on(
            "dialog",
            lambda dialog: dialog.accept() if dialog.type == "confirm" else faults.append(dialog),
        )
        address = re.search(r"The live page is at (\S+)", "".join(graph.log))[1]
        graph.sonar("front", 2.0)
        graph.stream("battery_state", lambda: BatteryState(percentage=0.72, present=True), rate=1)
        show(graph, blocked=False)
        page.goto(address)
        yield Operator(graph, page, address)
        browser.close()
    assert not faults and all(url.startswith((address, "data:")) for url in fetched)


def test_it_shows_the_robot_at_a_glance_and_fits_a_phone(operator):
    for selector, text in (
        ("#doing", "Standing"),
        ("#battery", "72%"),
        ("#health .go", "front"),
        ("#camera img", ""),
        ("#above .body", ""),
    ):
        operator.sees(selector, text)
    assert operator.page.evaluate("document.documentElement.scrollWidth") <= 390
    assert operator.sees("#mode").input_value() == "guard"
    operator.photograph("standing")


def test_it_needs_the_token_listens_on_loopback_and_refuses_other_sites(operator):
    address = urlsplit(operator.address)

    def status(path, **headers):
        connection = http.client.HTTPConnection(address.netloc)
        connection.request("GET", path, headers=headers)
        return connection.getresponse().status

    assert address.hostname == "127.0.0.1" and status(address.path) == 200
    assert {status(path) for path in ("/", "/wrong/", "/wrong/socket", "/page.js", "/%C3%A9/")} == {
        403
    }
    assert status(f"{address.path}socket", Origin="http://elsewhere.invalid") == 403
    assert status(f"{address.path}page.js", **{"Sec-Fetch-Site": "cross-site"}) == 403
    assert status(f"{address.path}..%2Fserver.py") == 404


def test_a_held_button_drives_until_the_key_is_let_go_or_the_page_hangs(operator):
    graph, keyboard = operator.graph, operator.page.keyboard
    operator.sees("[data-way=left]").focus()
    keyboard.down("Space")
    graph.next(graph.sent, lambda twist: twist.angular.z > 0, "a turn")
    keyboard.up("Space")
    graph.decides("idle")
    keyboard.down("Space")
    graph.next(graph.sent, lambda twist: twist.angular.z > 0, "a turn")
    operator.page.evaluate(
        "const ws = WebSocket.prototype; ws.kept = ws.send; ws.send = () => {}; 0"
    )
    graph.decides("idle")
    operator.sees("#doing", "Robot lost")
    operator.page.evaluate("WebSocket.prototype.send = WebSocket.prototype.kept; 0")
    operator.sees("#doing", "Standing")
    assert not operator.page.locator(".held").count()
    keyboard.up("Space")


def test_it_says_stopped_only_once_the_arbiter_has(operator):
    operator.sees("#doing", "Standing")
    operator.graph.signal("arbiter", signal.SIGSTOP)
    try:
        operator.page.keyboard.press("Escape")
        assert "Stopped" not in operator.page.locator("#stop").inner_text()
    finally:
        operator.graph.signal("arbiter", signal.SIGCONT)
    operator.sees("#stop", "Stopped")
    operator.graph.decides("stop", "told_to_stop")
    operator.photograph("stopped")
    operator.resumes()


def test_no_tap_on_stop_or_on_resume_ends_a_stop(operator):
    graph, mouse = operator.graph, operator.page.mouse
    box = operator.sees("#stop").bounding_box()
    right = box["x"] + 0.9 * box["width"], box["y"] + box["height"] / 2
    mouse.click(*right)
    graph.decides("stop", "told_to_stop")
    resume = operator.sees("#resume")
    assert operator.sees("#stop").bounding_box() == box
    count = len(graph.decisions)
    resume.dblclick()
    before = graph.next(graph.decisions).last_stop
    mouse.click(*right)
    graph.next(graph.decisions, lambda d: d.last_stop > before and d.last_stop_age > 1.5)
    assert all(decision.rule == "told_to_stop" for decision in graph.decisions[count:])
    operator.resumes()


def test_a_resume_that_the_link_holds_up_ends_no_later_stop(operator):
    graph, page = operator.graph, operator.page
    page.keyboard.press("Escape")
    page.evaluate(
        """() => { const all = WebSocket.prototype, send = all.send;
        all.send = function (text) {
          if (!text.includes("resume")) return send.call(this, text);
          all.send = send;
          window.deliver = () => send.call(this, text);
        }}"""
    )
    operator.sees("#resume").focus()
    page.keyboard.down("Space")
    graph.wait(lambda: page.evaluate("'deliver' in window"), "the order")
    page.keyboard.up("Space")
    before = graph.next(graph.decisions).last_stop
    page.keyboard.press("Escape")
    graph.next(graph.decisions, lambda decision: decision.last_stop > before)
    page.evaluate("deliver()")
    operator.sees("#exchanges .failed", "not obeyed")
    assert graph.next(graph.decisions).rule == "told_to_stop"
    operator.resumes()


def test_a_touch_stops_it_before_the_finger_is_lifted(operator):
    operator.sees("#stop").hover()
    operator.page.mouse.down()
    operator.graph.decides("stop", "told_to_stop")
    operator.page.mouse.up()
    operator.resumes()


def test_a_tap_that_is_repeated_after_its_confirmation_is_one_stop(operator):
    graph, page = operator.graph, operator.page
    page.evaluate(
        """() => { const all = WebSocket.prototype, send = all.send;
        all.send = function (text) {
          if (text.includes('"tap"')) [all.send, window.repeat] = [send, () => this.send(text)];
          send.call(this, text);
        }}"""
    )
    page.keyboard.press("Escape")
    operator.sees("#resume")
    stopped = graph.next(graph.decisions, lambda decision: decision.rule == "told_to_stop")
    page.evaluate("repeat()")
    later = graph.next(graph.decisions, lambda d: d.last_stop_age > stopped.last_stop_age + 1)
    assert later.last_stop == stopped.last_stop
    operator.resumes()


def test_a_question_comes_with_its_picture_outlasts_the_driver_and_is_answered(operator):
    graph = operator.graph
    show(graph, blocked=True)
    graph.drive(0.2)
    operator.sees(".question .spot")
    graph.stream("cmd_vel_in", None)
    operator.sees("#notes", "It is still held: camera")
    operator.sees("#stops .row", 'say "release"')
    operator.photograph("question")
    operator.sees(".question button", "Yes").click()
    operator.sees("#exchanges", "Released.")
    assert any(event.name == "released" for event in graph.events)
    show(graph, blocked=False)


def test_a_command_shows_its_steps_and_text_stays_text_until_it_is_forgotten(operator):
    operator.sees("#mode").select_option("auto")
    operator.sees("#exchanges", "The mode is auto")
    operator.says("turn left a bit, then turn right a bit")
    operator.sees("#exchanges .done", "step 2 of 2: turn right 20 degrees")
    operator.says(f"remember {MARKUP}")
    row = operator.sees("#memories .row", MARKUP)
    assert not operator.page.locator("#memories img, #exchanges img, #memories b").count()
    row.scroll_into_view_if_needed()
    operator.photograph("command")
    row.locator("button").click()
    operator.sees("#memories", "Nothing yet")


def test_a_held_button_takes_over_from_wandering(operator):
    operator.says("wander")
    operator.sees("#why", "wander")
    operator.sees("[data-way=right]").focus()
    operator.page.keyboard.down("Enter")
    operator.graph.next(
        operator.graph.decisions, lambda d: d.wanted.angular.z < 0 and not d.manoeuvre
    )
    operator.page.keyboard.up("Enter")
    operator.graph.decides("idle")
    operator.page.keyboard.press("Escape")
    operator.resumes()
    assert not operator.graph.next(operator.graph.decisions).manoeuvre


@pytest.mark.parametrize("process", ["arbiter", "ui"])
def test_it_says_that_it_has_lost_the_robot_and_keeps_a_stop_until_it_finds_it(operator, process):
    operator.sees("#health")
    operator.graph.signal(process, signal.SIGSTOP)
    operator.sees("#doing", "Robot lost")
    assert not operator.page.locator("#camera, #health, #pad").locator("visible=true").count()
    operator.sees("#stop").click()
    operator.sees("#stop.pending", "not confirmed")
    operator.photograph("lost")
    operator.graph.signal(process)
    operator.sees("#stop", "Stopped")
    operator.graph.decides("stop", "told_to_stop")
    operator.resumes()


def test_its_address_outlasts_the_launch_and_only_the_owner_can_read_it(operator):
    graph = operator.graph
    graph.up.terminate()
    graph.wait(lambda: graph.up.poll() is not None, "the launch's end")
    graph.start()
    token = operator.address.split("/")[-2]
    assert re.findall(r"The live page is at \S+/(\S+)/", "".join(graph.log))[-1] == token
    (kept,) = graph.config.parent.rglob("page.json")
    assert kept.stat().st_mode & 0o077 == 0
