"""The live page in a real Chromium, against real nodes.

With SYSTEM1_SCREENSHOTS set to a folder, it leaves pictures of each state there.
"""

import asyncio
import http.client
import io
import os
import re
import shutil
import signal
import sys
import time
from array import array
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from geometry_msgs.msg import TransformStamped
from mcp import Client, StdioServerParameters
from nav_msgs.msg import OccupancyGrid, Odometry
from playwright.sync_api import sync_playwright
from sensor_msgs.msg import BatteryState, Image
from std_msgs.msg import Bool
from support.graph import twist
from support.patient import PatientGraph
from tf2_msgs.msg import TFMessage

from system1_agent.cli.main import main
from system1_agent.deliberation.memory.places import NamedPlace, Places
from system1_agent.learning.planner_score import load_cases
from system1_agent.nodes.base.transforms import kept
from system1_agent.perception.camera.images import decompress
from system1_agent.vocabulary import Pose, seconds

SENSORS = {
    "front": {"type": "range", "topic": "front", "mount": {"x": 0.15}, "timeout": 30},
    "camera": {
        "type": "camera",
        "topic": "image",
        "mount": {"x": 0.15, "z": 0.12, "pitch": 0.25},
        "timeout": 30,
    },
}
# The page itself gives a link up after 2 s, so most gain nothing from being longer.
PATIENCES = {
    "ui.robot_view.LIVE": 2,
    "ui.controls.HOLD_LASTS": 2,
    "ui.server.FRESH": 3,
    "nodes.clients.remote.PATIENCE": 10,
    "deliberation.missions.agent_calls.BEAT_TIMEOUT": 30,
}
MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"
PHONE = {"width": 390, "height": 664}  # what a browser's own bars leave of an iPhone
FIXED = "#stop, #now, nav, #camera, #above, #ways button"
BOXES = "all => all.map(each => each.getBoundingClientRect().toJSON())"


class Operator:
    def __init__(self, graph, page, address):
        self.graph, self.page, self.address = graph, page, address
        self.layout = None

    def until(self, condition, what):
        """The graph's streams run only while it waits, so the browser is asked without waiting."""
        due = 0

        def is_met():
            nonlocal due
            if time.monotonic() < due:
                return False
            due = time.monotonic() + 0.1
            return condition()

        self.graph.wait(is_met, what)

    def sees(self, selector, text=""):
        found = self.page.locator(selector).filter(has_text=text).first
        try:
            self.until(found.is_visible, f"{selector} with {text!r}")
        except AssertionError as error:
            raise AssertionError(f"{error}\n{self.page.inner_text('body')}") from None
        return found

    def taps(self, selector, text=""):
        found = self.sees(f"{selector}:enabled", text)
        box = found.bounding_box()
        self.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    def opens(self, tab):
        self.taps("nav button", tab)

    def says(self, text):
        self.opens("Talk")
        self.sees("#command").fill(text)
        self.page.keyboard.press("Enter")

    def asks(self, text):
        """The reply."""
        self.page.locator("#exchanges > *").evaluate_all("all => all.forEach(e => e.remove())")
        self.says(text)
        return self.sees("#exchanges :is(.done, .failed):first-child", text).inner_text()

    @contextmanager
    def holds(self, way):
        self.opens("Drive")
        box = self.sees(f"#ways [value={way}]").bounding_box()
        self.page.mouse.move(box["x"] + 20, box["y"] + 20)
        self.page.mouse.down()
        try:
            yield
        finally:
            self.page.mouse.up()

    def takes_in_the_stop(self):
        """As a person does. Words that come within a message's delay of it may be older than it."""
        self.graph.next(
            self.graph.decisions, lambda d: d.rule == "told_to_stop" and d.last_stop_age > 0.5
        )

    def resumes(self):
        self.takes_in_the_stop()
        self.sees("#resume").focus()
        self.page.keyboard.down("Space")
        self.sees("#doing", "Standing")
        self.page.keyboard.up("Space")

    def looks(self, name):
        """In every state the parts lie where they first did, and nothing needs scrolling to."""
        page, layout = self.page, self.page.locator(FIXED).evaluate_all(BOXES)
        if folder := os.environ.get("SYSTEM1_SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{name}.png"))
        self.layout = self.layout or layout
        assert layout == self.layout
        for box in layout + page.locator("#now button:visible").evaluate_all(BOXES):
            assert 0 <= box["left"] <= box["right"] - 44 <= PHONE["width"] - 44
            assert 0 <= box["top"] <= box["bottom"] - 44 <= PHONE["height"] - 44

    def colour(self, selector):
        """Red, green or neither."""
        style = self.sees(selector).evaluate("each => getComputedStyle(each).color")
        red, green, _ = map(int, re.findall(r"\d+", style))
        return "red" if red > 3 * green else "green" if green > 3 * red else "neither"

    @contextmanager
    def friend(self):
        page = self.page.context.new_page()
        page.goto(self.address)
        try:
            yield Operator(self.graph, page, self.address)
        finally:
            page.close()

    def asks_for_address(self, option):
        graph, printed = self.graph, io.StringIO()
        with redirect_stdout(printed):
            assert main(["ui", str(graph.config), "--namespace", graph.namespace, option]) == 0
        assert "█" not in printed.getvalue()  # no phone could open that code
        return re.search(r"The live page is at (\S+)", printed.getvalue())[1]


def battery(graph, percentage):
    graph.stream("battery_state", lambda: BatteryState(percentage=percentage, present=True), rate=5)


def stand_at(graph, x):
    def odometry():
        message = graph.stamped(Odometry(child_frame_id="base_link"), "odom")
        message.pose.pose.position.x = x
        return message

    def transform():
        message = graph.stamped(TransformStamped(child_frame_id="base_link"), "odom")
        message.transform.translation.x = x
        return TFMessage(transforms=[message])

    graph.stream("odom", None if x is None else odometry)
    graph.stream("tf", None if x is None else transform, rate=10)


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
    settings["robot"] = {"drive": "omnidirectional"}
    settings["places"] = {"frame": "odom", "keepout_mask": "keepout"}
    settings |= {"cmd_vel": {"timeout": 3}, "override": {"timeout": 5}}
    with PatientGraph(settings, PATIENCES) as graph, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), env={})
        page, faults, fetched = browser.new_context(viewport=PHONE).new_page(), [], []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: fetched.append(request.url))
        page.on("dialog", lambda dialog: faults.append(dialog))
        operator = Operator(graph, page, "")
        address = operator.address = operator.asks_for_address("--address")
        graph.sonar("front", 2.0)
        battery(graph, 0.72)
        show(graph, blocked=False)
        page.goto(address)
        yield operator
        browser.close()
    assert not faults and all(url.startswith((address, "data:")) for url in fetched)


def test_driving_fits_on_one_screen_of_a_phone(operator):
    for selector, text in (
        ("#doing", "Standing"),
        ("#battery", "72%"),
        ("#guard.go", "By camera, front"),
        ("#camera img", ""),
        ("#above .body", ""),
        ("#ways button", ""),
    ):
        operator.sees(selector, text)
    assert operator.sees("#mode").input_value() == "guard"
    operator.looks("standing")


def test_with_the_keyboard_open_the_field_and_stop_stay_in_view(operator):
    operator.opens("Talk")
    operator.page.set_viewport_size({**PHONE, "height": 360})
    field, stop = (operator.sees(each).bounding_box() for each in ("#command", "#stop"))
    operator.page.set_viewport_size(PHONE)
    assert field["y"] + field["height"] < stop["y"] <= 360 - stop["height"]
    operator.opens("Drive")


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
    operator.sees("#ways [value=left]").focus()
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
    operator.sees("#resume")
    operator.looks("stopped")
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
    operator.sees("#reply.failed", "not obeyed")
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


def test_it_goes_sideways_and_shows_who_drives(operator):
    graph = operator.graph
    with operator.friend() as friend, operator.holds("slide_left"):
        graph.next(graph.sent, lambda twist: twist.linear.y > 0, "a move to the left")
        operator.sees("#driver", "you")
        operator.looks("driving")
        friend.sees("#driver", "another page")
        count = len(graph.decisions)
        with friend.holds("right"):
            graph.wait(lambda: len(graph.decisions) > count + 5, "some decisions")
        assert not any(each.wanted.angular.z for each in graph.decisions[count:])
    graph.drive(turn=0.3)
    operator.sees("#driver", "probe")
    graph.stream("cmd_vel_in", None)
    graph.publish("cmd_vel_in", twist())
    operator.until(operator.page.locator("#driver").is_hidden, "no driver")


def test_a_link_that_is_too_slow_to_drive_by_says_so(operator):
    operator.page.evaluate(
        """() => { const all = WebSocket.prototype, send = (all.kept = all.send);
        all.send = function (text) { setTimeout(() => send.call(this, text), 600) }}"""
    )
    operator.sees("#pad-note", "too slow")
    operator.looks("slow_link")
    operator.page.evaluate("WebSocket.prototype.send = WebSocket.prototype.kept; 0")


def test_it_never_says_guarded_when_it_is_not(operator):
    def says_so(why):
        operator.sees("#guard", f"Not guarded{graph.namespace[1:]} · {why}")
        operator.sees("#pad-note", "Not guarded")
        assert not re.search("(?<!not )guarded", operator.page.inner_text("body").lower())

    graph = operator.graph
    graph.stream("system1/override", lambda: Bool(data=True))
    says_so("The override is on")
    operator.looks("override")
    graph.stream("system1/override", None)
    graph.publish("system1/override", Bool(data=False))
    operator.sees("#mode").select_option("observe")
    operator.taps("#choices button", "Observe mode")
    says_so("It only observes")
    operator.looks("observe")
    operator.sees("#mode").select_option("guard")
    operator.sees("#guard.go")


def test_a_remedy_is_a_button_and_its_reply_is_beside_it(operator):
    graph = operator.graph
    graph.publish_once("system1/estop", Bool(data=True))
    operator.taps("#choices button", "Reset")
    operator.sees("#reply.failed")
    assert operator.colour("#reply") == "red"
    operator.looks("emergency_stop")
    graph.publish_once("system1/estop", Bool(data=False))
    graph.next(graph.decisions)
    operator.taps("#choices button", "Reset")
    operator.sees("#reply.done", "Reset")
    assert operator.colour("#reply") == "green"
    graph.next(graph.decisions, lambda decision: not decision.latches, "the latch's end")


def test_after_a_no_the_page_offers_no_release(operator):
    show(operator.graph, blocked=True)
    with operator.holds("forward"):
        operator.sees("#question .spot")
    operator.taps("#choices button", "No")
    operator.sees("#reply.done")
    operator.until(operator.page.locator("#question .spot").is_hidden, "the question's end")
    operator.sees("#notes", 'say "release"')
    assert not operator.page.locator("#choices button").count()
    show(operator.graph, blocked=False)
    events, count = operator.graph.events, len(operator.graph.events)
    with operator.holds("back"):  # until the camera sees the floor where the box was
        operator.until(
            lambda: "operator_not_needed" in [event.name for event in events[count:]], "a free way"
        )


def test_a_question_comes_with_its_picture_on_every_tab_and_moves_nothing(operator):
    graph = operator.graph
    show(graph, blocked=True)
    with operator.holds("forward"):
        operator.sees("#question .spot")
        operator.sees("#choices button:enabled", "Yes")
        operator.looks("question")
        assert operator.page.locator("#ways .held").count() == 1
    assert operator.sees("#words").evaluate("each => each.scrollHeight <= each.clientHeight")
    for tab in ("Talk", "Learnt", "Stops"):
        operator.opens(tab)
        operator.sees("#choices button", "No")
    operator.sees("#stops .row", 'say "release"')
    operator.looks("question_over_stops")
    operator.taps("#choices button", "Yes")
    operator.sees("#reply.done", "Released.")
    graph.wait(lambda: any(event.name == "released" for event in graph.events), "the release")
    show(graph, blocked=False)


def test_every_stop_is_listed_with_its_direction_and_its_place(operator):
    graph, rows = operator.graph, operator.page.locator("#stops .row", has_text="front sonar")
    stand_at(graph, 0.0)
    graph.sonar("front", 0.06)
    while "in odom" not in operator.asks("where are you?"):
        graph.next(graph.decisions)
    assert "This is the hall" in operator.asks("this is the hall")
    for _ in range(5):
        with operator.holds("forward"):
            graph.decides("stop", "obstacle")
        ended = seconds(graph.decides("idle").stamp)
        graph.next(graph.decisions, lambda d, ended=ended: seconds(d.stamp) > ended + 0.2)
    operator.looks("held")
    operator.opens("Stops")
    operator.until(lambda: rows.count() == 5, "five stops")
    for text in rows.all_inner_texts():
        assert "driving forward" in text and "In the hall, where the robot is now" in text
    graph.sonar("front", 2.0)
    stand_at(graph, -0.4)
    operator.sees("#stops .place", "In the hall, 0.4 m ahead of the robot")
    operator.looks("stops")
    stand_at(graph, None)


def test_a_command_shows_its_steps_and_a_guess_is_asked_with_buttons(operator):
    operator.sees("#mode").select_option("auto")
    operator.sees("#reply", "The mode is auto")
    operator.takes_in_the_stop()
    operator.says("turn left a bit, then turn right a bit")
    operator.sees("#exchanges .done", "step 2 of 2: turn right 20 degrees")
    operator.says("trun left")
    operator.sees("#question", "Did you mean")
    operator.sees("#choices button:enabled", "No")
    operator.looks("did_you_mean")
    operator.taps("#choices button", "No")
    operator.sees("#reply.done")


def test_an_agents_question_is_answered_by_typing(operator):
    async def ask():
        words = [
            "-m",
            "system1_agent.cli",
            "mcp",
            str(graph.config),
            "--namespace",
            graph.namespace,
        ]
        server = StdioServerParameters(command=sys.executable, args=words, env=dict(os.environ))
        async with Client(server) as client:
            while " mode" not in (await client.call_tool("status", {})).content[0].text:
                await asyncio.sleep(0.1)
            return await client.call_tool("ask_operator", {"question": "Which door?"})

    graph = operator.graph
    with ThreadPoolExecutor() as threads:
        asking = threads.submit(asyncio.run, asyncio.wait_for(ask(), 60))
        operator.sees("#question", "Which door?")
        operator.says("the blue one")
        graph.wait(asking.done, "the agent")
    assert "the blue one" in asking.result().content[0].text


def test_text_stays_text_until_it_is_forgotten(operator):
    operator.says(f"remember {MARKUP}")
    operator.opens("Learnt")
    operator.sees("#learnt .row", MARKUP)
    assert not operator.page.locator("#learnt img, #exchanges img, #learnt b").count()
    for label in ("Forget", "Really?"):
        operator.taps("#learnt .row:has-text('bold') button", label)
    operator.sees("#learnt .gone", MARKUP)
    operator.looks("learnt")
    operator.says("what do you remember?")
    assert "bold" not in operator.sees("#exchanges .done:first-child", "hall").inner_text()


def test_a_held_button_takes_over_from_wandering(operator):
    operator.says("wander")
    operator.opens("Drive")
    operator.sees("#driver", "the robot itself")
    operator.sees("#ways [value=right]").focus()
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
    operator.sees("#guard")
    # The supervisor is frozen, and not the process. If that were frozen for long and then killed,
    # Fast DDS's shared memory could leave the next one deaf to some of its publishers.
    operator.graph.signal("supervisor", signal.SIGSTOP)
    try:
        operator.graph.signal(process)
        operator.sees("#doing", "Robot lost")
        assert not operator.page.locator("#camera, #guard, #pad").locator("visible=true").count()
        operator.sees("#stop").click()
        operator.sees("#stop.pending", "not confirmed")
        operator.looks("lost")
    finally:
        operator.graph.signal("supervisor", signal.SIGCONT)
    operator.sees("#stop", "Stopped")
    operator.graph.decides("stop", "told_to_stop")
    # A stop needs no escalation server, but a resume needs the new process to have found it.
    operator.until(lambda: "auto mode" in operator.asks("status").lower(), "the arbiter's status")
    operator.opens("Drive")
    operator.resumes()


def test_a_low_battery_looks_low_and_an_empty_one_stays(operator):
    assert operator.colour("#battery") == "neither"
    battery(operator.graph, 0.0)
    operator.until(lambda: re.match(r"0%\s*Low", operator.page.inner_text("#battery")), "0%")
    assert operator.colour("#battery") == "red"
    operator.looks("empty_battery")
    battery(operator.graph, 0.72)


def test_the_ninth_page_is_told_why_and_can_still_stop_the_robot(operator):
    operator.page.evaluate(
        """() => Promise.all((window.others = [1, 2, 3, 4, 5, 6, 7].map(() =>
          new WebSocket(location.href.replace("http", "ws") + "socket"))).map((socket) => {
            socket.onopen = () => socket.send('{"kind": "state", "stops": 1000}');
            return new Promise((done) => (socket.onmessage = done));
        }))"""
    )
    with operator.friend() as ninth:
        ninth.sees("#why", "8 pages are open")
        ninth.taps("#stop")
        operator.graph.decides("stop", "told_to_stop")
        operator.page.evaluate("others.forEach((socket) => socket.close())")
        ninth.resumes()


def test_a_zone_that_is_not_enforced_says_so(operator):
    graph, grid = operator.graph, OccupancyGrid(data=[100])
    grid.info.width, grid.info.height, grid.info.resolution = 1, 1, 0.1
    grid.header.frame_id = "elsewhere"
    graph.publish("keepout", grid, kept())
    with operator.holds("forward"):
        graph.decides("stop", "keep_out")
    operator.taps("#choices button", "Drive without zones")
    operator.sees("#guard", "Partly guarded")
    operator.sees("#notes", "No zone is enforced")
    operator.looks("without_zones")


def test_an_open_page_stops_the_robot_after_a_reboot_and_no_one_else_learns_the_token(operator):
    graph, token = operator.graph, operator.address.split("/")[-2]
    Places(graph.storage, "odom").put("hall", NamedPlace((Pose(),), 1.0))
    graph.up.terminate()
    graph.wait(lambda: graph.up.poll() is not None, "the launch's end")
    assert token not in "".join(graph.log) and "--address" in "".join(graph.log)
    files = [each for each in graph.folder.rglob("*") if each.is_file()]
    (file,) = (each for each in files if token.encode() in each.read_bytes())
    assert file.stat().st_mode & 0o077 == 0
    operator.taps("#stop")
    graph.arguments = "--set", f"ui.port={urlsplit(operator.address).port}"
    graph.start()
    operator.sees("#stop", "Stopped")
    graph.decides("stop", "told_to_stop")
    operator.sees("#notes", "not enforced until named again: hall")


def test_a_new_address_locks_out_the_open_page_and_tells_it_why(operator):
    new = operator.asks_for_address("--new-address")
    operator.sees("#why", "it was replaced")
    operator.looks("refused")
    assert operator.address != new == operator.asks_for_address("--address")
    operator.address = new
    with operator.friend() as owner:
        owner.sees("#guard", "uarded")
