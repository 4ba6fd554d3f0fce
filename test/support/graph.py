"""Drives the real nodes from a test: starts them, plays sensors and driver, and records topics."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from contextlib import suppress
from pathlib import Path

import rclpy
import yaml
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter, parameter_value_to_python
from sensor_msgs.msg import Range
from std_srvs.srv import Trigger

from system1_agent import msg
from system1_agent.nodes.arbiter.orders import STALLED
from system1_agent.nodes.base.polling import take_waiting
from system1_agent.nodes.startup.children import start_child, stop_children
from system1_agent.nodes.startup.processes import MODULES
from system1_agent.recording.replay.opening import open_drive

PATIENCE = float(os.environ.get("SYSTEM1_TEST_PATIENCE", 60))


def patient(sensor):
    """For a test that is not about its silence, and in which a pause would change the reason."""
    return {**sensor, "timeout": 10}


class Graph:
    """`with Graph(settings) as graph:` runs `system1 up` in a namespace of its own.

    Nothing happens in the background: streams are played and topics heard inside `wait`.
    """

    ending = signal.SIGTERM

    def __init__(self, settings, *arguments, output=Twist):
        self.namespace = f"/test_{uuid.uuid4().hex[:8]}"
        self._scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self._scratch.name)
        self.config = self.folder / "robot.yaml"
        settings = {"storage": {"directory": "stored"}, **settings}
        self.config.write_text(yaml.safe_dump({"/**": {"ros__parameters": settings}}))
        self.storage = self.folder / "stored" / self.namespace[1:]
        self.arguments, self._output = arguments, output
        self._publishers, self._streams, self._records = {}, {}, []
        self.log, self.is_read = [], threading.Event()

    def command(self):
        system1 = [sys.executable, "-c", "from system1_agent.cli.main import main; exit(main())"]
        return [*system1, "up", str(self.config), "--namespace", self.namespace, *self.arguments]

    def __enter__(self):
        self._context = rclpy.Context()
        self._context.init()
        self.node = rclpy.create_node("probe", namespace=self.namespace, context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self.sent = self.record(self._output, "cmd_vel")
        self.decisions = self.record(msg.Decision, "system1/decision")
        self.events = self.record(msg.Event, "system1/events")
        self.diagnostics = {}
        self.node.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 50)
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def start(self):
        """Also for a new launch, once the last has ended."""
        self.log.clear()
        self.is_read.set()
        source, sink = self.open_output()
        self.up = start_child(self.command(), stdout=sink, stderr=sink)
        os.close(sink)
        reader = threading.Thread(target=self._read, args=[source], daemon=True)
        reader.start()
        self.wait(lambda: self._is_ready() or self.up.poll() is not None, "ready")
        if self.up.poll() is not None:
            reader.join(PATIENCE)
            raise AssertionError("".join(self.log))

    def open_output(self):
        return os.pipe()

    def _read(self, source):
        with os.fdopen(source) as lines, suppress(OSError):  # as a terminal's end shows
            for line in lines:
                self.log.append(line)
                self.is_read.wait()

    def block_output(self):
        """Nobody reads the agent's lines any more, and every buffer on their way is full."""
        self.is_read.clear()
        for stream in (1, 2):
            sink = os.open(f"/proc/{self.up.pid}/fd/{stream}", os.O_WRONLY | os.O_NONBLOCK)
            refusals = 0
            while refusals < 5:
                try:
                    refusals *= not os.write(sink, b"." * 63 + b"\n")
                except BlockingIOError:
                    refusals += 1
                    self._executor.spin_once(timeout_sec=0.02)
            os.close(sink)

    def __exit__(self, *_):
        self.is_read.set()
        self.up.send_signal(self.ending)
        self.up.send_signal(signal.SIGCONT)
        with suppress(subprocess.TimeoutExpired):
            self.up.wait(PATIENCE)
        stop_children([self.up])
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.try_shutdown()
        self._scratch.cleanup()

    def _is_ready(self):
        # A launch puts the process's name before each line.
        return any(line.rpartition("] ")[2] == "ready\n" for line in self.log)

    def record(self, kind, topic, qos=200):
        heard = []
        subscription = self.node.create_subscription(kind, topic, lambda m: heard.append(m), qos)
        self._records.append((subscription, heard))
        return heard

    def catch_up(self):
        """Records all that has arrived. After a pause, one topic may lag far behind another."""
        for subscription, heard in self._records:
            heard.extend(message for message, _ in take_waiting(subscription))

    def publish(self, topic, message, qos=10):
        self._publisher(topic, type(message), qos).publish(message)

    def _publisher(self, topic, kind, qos=10):
        if topic not in self._publishers:
            self._publishers[topic] = self.node.create_publisher(kind, topic, qos)
        return self._publishers[topic]

    def publish_once(self, topic, message):
        """Waits for the listeners, so that the one message is not lost to discovery."""
        publisher = self._publisher(topic, type(message))

        def is_heard():
            known = self.node.get_subscriptions_info_by_topic(publisher.topic_name)
            # The escalation server hears orders too, and may be found first.
            has_owner = topic != "system1/orders" or "arbiter" in [s.node_name for s in known]
            return has_owner and publisher.get_subscription_count() >= max(len(known), 1)

        self.wait(is_heard, f"the subscribers to {topic}")
        publisher.publish(message)

    def stream(self, topic, make, rate=20, qos=10):
        """Publishes `make()` at this rate from now on; None ends the stream."""
        if topic in self._streams:
            self.node.destroy_timer(self._streams.pop(topic))
        if make is not None:
            timer = self.node.create_timer(1 / rate, lambda: self.publish(topic, make(), qos))
            self._streams[topic] = timer

    def drive(self, x=0.0, turn=0.0):
        self.stream("cmd_vel_in", lambda: twist(x, turn))

    def stamped(self, message, frame=""):
        message.header.stamp = self.node.get_clock().now().to_msg()
        message.header.frame_id = frame
        return message

    def sonar(self, topic, distance, frame=""):
        """Streams a distance with a little jitter, since identical readings are a frozen sensor."""
        count = iter(range(10**9))

        def reading():
            value = distance + 0.001 * (next(count) % 2)
            fields = {"min_range": 0.02, "max_range": 4.0, "field_of_view": 0.5}
            return self.stamped(Range(range=value, **fields), frame)

        self.stream(topic, reading)

    def wait(self, condition, what="", patience=PATIENCE):
        looked_at = time.monotonic()
        while not (result := condition()):
            before, looked_at = looked_at, time.monotonic()
            patience -= min(looked_at - before, 0.1)  # so that a pause uses up next to none of it
            if patience < 0:
                last = self.decisions[-1].reason if self.decisions else "none"
                log = "".join(self.log[-30:])
                raise AssertionError(f"timed out waiting for {what}; decision: {last}\n{log}")
            self._executor.spin_once(timeout_sec=0.02)
        return result

    def next(self, heard, condition=lambda _: True, what=""):
        """The first message from now on that meets the condition."""
        index = len(heard)

        def found():
            nonlocal index
            fresh, index = heard[index:], len(heard)
            return next((message for message in fresh if condition(message)), None)

        return self.wait(found, what)

    def decides(self, action, rule=None, sensor=None):
        def matches(decision):
            is_ruled = rule in (None, decision.rule) and sensor in (None, decision.sensor)
            return decision.action == action and is_ruled

        return self.next(self.decisions, matches, f"{action} by {rule}")

    def sends(self, speed):
        return self.next(self.sent, lambda twist: twist.linear.x == speed, f"{speed} m/s")

    def diagnosis(self, name, containing=""):
        def found():
            status = self.diagnostics.get(name)
            return status if status and containing in status.message else None

        self.diagnostics.pop(name, None)
        return self.wait(found, f"a diagnostic of {name} with {containing!r}")

    def call(self, kind, service, request):
        client = self.node.create_client(kind, service)
        try:
            # A reply is lost if the server has yet to discover a new client, so ask again.
            for _ in range(10):
                self.wait(client.service_is_ready, service)
                future, again = client.call_async(request), time.monotonic() + 6
                self.wait(lambda f=future, t=again: f.done() or time.monotonic() > t, service)
                if future.done():
                    return future.result()
            raise AssertionError(f"{service} never answered")
        finally:
            self.node.destroy_client(client)

    def trigger(self, service):
        """An arbiter that was stalled does nothing but say to ask again."""

        def answered():
            answer = self.call(Trigger, service, Trigger.Request())
            return answer.message != STALLED and answer

        return self.wait(answered, service)

    def trace(self, condition):
        """The moments of the latest run, once the disk has one that meets the condition."""
        latest = self.storage / "traces/latest"

        def written():
            moments = list(open_drive(latest)) if latest.exists() else []
            return any(map(condition, moments)) and moments

        return self.wait(written, "the trace")

    def set(self, name, value, node="arbiter"):
        request = SetParameters.Request(
            parameters=[Parameter(name, value=value).to_parameter_msg()]
        )
        return self.call(SetParameters, f"{node}/set_parameters", request).results[0]

    def get(self, name, node="arbiter"):
        answer = self.call(
            GetParameters, f"{node}/get_parameters", GetParameters.Request(names=[name])
        )
        return parameter_value_to_python(answer.values[0])

    def pid(self, executable):
        """Of one of the processes that `system1 up` started; None while it is not running."""
        if executable == "supervisor":
            return self.up.pid
        for pid in Path(f"/proc/{self.up.pid}/task/{self.up.pid}/children").read_text().split():
            try:
                if Path(f"/proc/{pid}/cmdline").read_text().startswith(MODULES[executable]):
                    return int(pid)
            except OSError:
                continue
        return None

    def signal(self, executable, number=signal.SIGKILL):
        pid = self.wait(lambda: self.pid(executable), executable)
        os.kill(pid, number)
        if number == signal.SIGSTOP:  # its other threads run on until one of them gets a processor
            threads = Path(f"/proc/{pid}/task")
            self.wait(lambda: {state(each) for each in threads.iterdir()} <= {"T", "Z"}, "a freeze")
        return pid

    def _on_diagnostics(self, message):
        for status in message.status:
            if status.name.startswith(self.namespace[1:]):
                self.diagnostics[status.hardware_id] = status


def state(folder):
    """Of a process or a thread. One that has gone counts as a zombie."""
    try:
        return (folder / "stat").read_text().rpartition(")")[2].split()[0]
    except OSError:
        return "Z"


def is_running(pid):
    return state(Path(f"/proc/{pid}")) != "Z"


def twist(x=0.0, turn=0.0):
    message = Twist()
    message.linear.x, message.angular.z = float(x), float(turn)
    return message
