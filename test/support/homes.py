"""Where a stand-in meets the product: in one process on its own clock, or through real nodes."""

import json
import subprocess
import sys
from contextlib import ExitStack

import rclpy
from rclpy.qos import ReliabilityPolicy
from rosgraph_msgs.msg import Clock

from system1_agent.agent import Agent
from system1_agent.cli.main import main
from system1_agent.nodes.base.commands import command_type
from system1_agent.nodes.base.messages import to_stamp
from system1_agent.perception.lens import Lens
from system1_agent.perception.sensor_type import type_of
from system1_agent.ros_data.conversion import odometry_from_message
from system1_agent.settings import load_settings
from system1_agent.setup.doctor import check_robot
from system1_agent.setup.draft import draft
from system1_agent.setup.graph_sample import GraphSample
from system1_agent.vocabulary import Command, Endpoint, TopicSample, Velocity, seconds

from .graph import Graph
from .stand_in import STEP, StandIn, hand_drive, record, type_name

SYSTEM1 = [sys.executable, "-c", "from system1_agent.cli.main import main; exit(main())"]
LISTEN = 1.5
LONGEST_LAG = 0.07  # s that the robot goes on without a command; they come every 0.05 s


class CoreHome:
    """The drivers' messages go straight to what the commands and the nodes would give them to."""

    def __init__(self, kit, folder):
        self.kit, self.config, self._bag = kit, folder / "robot.yaml", folder / "drive"
        self.robot, self._mux_sends = StandIn(kit, 1.7e9), kit.base[1]
        self._wanted, self._steps, self.decision = Velocity(), 0, None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def _listen(self, remaps=None):
        kit, heard = self.kit, GraphSample(remaps=remaps or {})
        robot, commands = StandIn(kit, self.robot.now), type_name(command_type(kit.base[2]))

        def topic(name, kind):
            return heard.topics.setdefault(f"/{name}", TopicSample(f"/{name}", kind))

        for node, name in filter(None, (kit.base[:2], kit.mux)):
            topic(name, commands).subscribers.append(Endpoint(f"/{node}", commands))
        for node in kit.mux[:1]:
            topic(self._mux_sends, commands).publishers.append(Endpoint(f"/{node}", commands))
        for each in kit.drivers:
            kind = type_name(type(each.make(StandIn(kit, 0.0), 0.0)))
            is_reliable = each.qos.reliability == ReliabilityPolicy.RELIABLE
            topic(each.topic, kind).publishers.append(Endpoint(f"/{each.node}", kind, is_reliable))
        for _ in range(round(LISTEN / STEP)):
            for driver, message in robot.advance(robot.now + STEP):
                heard.topic(f"/{driver.topic}").take(robot.now, message)
                if driver.topic.startswith("tf"):
                    heard.tree.add(message, f"/{driver.topic}")
        return heard

    def init(self):
        self.config.write_text(draft(self._listen()).text)

    def calibrate(self):
        record(self.kit, self._bag)
        main(["calibrate", str(self.config), "--bag", str(self._bag)])

    def doctor(self):
        settings = load_settings(self.config)
        found = check_robot(settings, self._listen(settings.topics.remaps()))
        return [problem._asdict() for problem in found.problems]

    def move_mux(self):
        self._mux_sends = "cmd_vel_in"

    def guard(self):
        self._agent = Agent(load_settings(self.config).changed({"mode": "guard"}))
        for judge in self._agent.judges.values():
            judge.has_publisher = True

    def steer(self, velocity):
        self._wanted = velocity

    def wait(self, condition, what="", patience=20):
        ends = self.robot.now + patience
        while not condition():
            assert self.robot.now < ends, f"timed out waiting for {what}: {self.decision}"
            self._step()

    def _step(self):
        robot, self._steps = self.robot, self._steps + 1
        sent = robot.advance(robot.now + STEP)
        given = [item for driver, message in sent for item in self._taken(driver.topic, message)]
        given += [Command(self._wanted)] * (self._steps % 5 == 0)
        if given:
            self.decision = self._agent.step(robot.now, given).decision
            robot.hear(robot.now, self.kit.command(robot.now, self.decision.sent))

    def _taken(self, topic, message):
        if topic == self._agent.arbiter.settings.topics.odom:
            yield odometry_from_message(message, seconds(message.header.stamp))
        for name, judge in self._agent.judges.items():
            record = type_of(judge.settings)
            if topic == judge.settings.topic:
                yield record.converter(judge, topic, type_name(type(message)))(name, message)
            elif topic == record.lens_topic(judge.settings):
                judge.lens = Lens.of_info(message)


class NodeHome(Graph):
    """The robot's drivers run from the start, and the agent once `guard` is called.

    From then on it keeps `/clock`, which waits for the arbiter. Or a pause of some process, and not
    the robot file, would decide where the robot stops.
    """

    def __init__(self, kit, folder, *, is_driven_live):
        super().__init__({}, output=command_type(kit.base[2]))
        self.config.unlink()
        self.kit, self._bag, self._is_driven_live = kit, folder / "drive", is_driven_live
        self._nodes, self.up, self._ends = {}, None, ExitStack()
        self._clock, self._commanded_at = None, 0.0

    def __exit__(self, *_):
        self.up = self.up or subprocess.Popen(["true"])
        with self._ends:
            for node in self._nodes.values():
                node.destroy_node()
        super().__exit__()

    def start(self):
        (own,) = (each for each in self.node.subscriptions if "cmd_vel" in each.topic_name)
        self.node.destroy_subscription(own)  # or the probe would pass for the base
        kit, robot = self.kit, StandIn(self.kit, self._now())
        self.robot, kind, outlets = robot, self._output, {}
        for each in kit.drivers:
            sent = type(each.make(robot, self._now()))
            outlets[id(each)] = self._node(each.node).create_publisher(sent, each.topic, each.qos)
        if kit.mux:
            self._node(kit.mux[0]).create_subscription(kind, kit.mux[1], lambda _: None, 10)
            self._mux = self._node(kit.mux[0]).create_publisher(kind, kit.base[1], 10)
        base = self._node(kit.base[0])
        base.create_subscription(kind, kit.base[1], self._hear, 10)
        self._executor.add_node(base)

        def send():
            now = self._now()
            if self._clock:
                now = min(now + STEP, self._commanded_at + LONGEST_LAG)
                self._clock.publish(Clock(clock=to_stamp(now)))
            for driver, message in self.robot.advance(now):
                outlets[id(driver)].publish(message)

        self.node.create_timer(STEP, send)

    def _hear(self, command):
        self._commanded_at = self._now()
        self.robot.hear(self._commanded_at, command)

    def _node(self, name):
        if name not in self._nodes:
            lean = {"enable_rosout": False, "start_parameter_services": False}
            self._nodes[name] = rclpy.create_node(
                name, namespace=self.namespace, context=self._context, **lean
            )
        return self._nodes[name]

    def _now(self):
        return self.robot.now if self._clock else self.node.get_clock().now().nanoseconds / 1e9

    def _run(self, command, *words):
        words = [command, self.config, "--namespace", self.namespace, "--json", *words]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        process = self._ends.enter_context(subprocess.Popen([*SYSTEM1, *map(str, words)], **pipes))
        self._ends.callback(process.kill)
        self.wait(lambda: process.poll() is not None, command, patience=180)
        assert process.returncode in (0, 1), process.stderr.read()
        return json.loads(process.stdout.read())

    def init(self):
        self._run("init", "--listen", LISTEN)

    def calibrate(self):
        if not self._is_driven_live:
            record(self.kit, self._bag)
            assert main(["calibrate", str(self.config), "--bag", str(self._bag)]) in (0, 1)
            return
        kit, legs = self.kit, hand_drive(self.kit)
        told = [wanted for lasts, wanted in legs for _ in range(round(lasts * 20))]
        commands, lasts = iter(told), len(told) / 20 + 2

        def command():
            is_heard = self._publishers[kit.base[1]].get_subscription_count() > 1
            return kit.command(self._now(), next(commands, Velocity()) if is_heard else Velocity())

        self._publisher(kit.base[1], self._output)
        self.stream(kit.base[1], command)
        print(self._run("calibrate", "--listen", lasts))
        self.stream(kit.base[1], None)
        self.node.destroy_publisher(self._publishers.pop(kit.base[1]))
        self.robot.at, self.robot.yaw = 0j, 0.0  # its owner puts it back

    def doctor(self):
        return self._run("doctor", "--listen", LISTEN)["problems"]

    def move_mux(self):
        mux = self._node(self.kit.mux[0])
        mux.destroy_publisher(self._mux)
        mux.create_publisher(self._output, "cmd_vel_in", 10)

    def guard(self):
        self.arguments = ["--set", "mode=guard", "--set", "use_sim_time=true"]
        self._clock = self.node.create_publisher(Clock, "/clock", 1)
        self.robot, self._commanded_at = StandIn(self.kit, 1.0), 1.0
        super().start()

    def steer(self, velocity):
        self.stream("cmd_vel_in", lambda: self.kit.command(self._now(), velocity))

    @property
    def decision(self):
        return self.decisions[-1] if self.decisions else None
