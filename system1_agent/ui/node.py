"""The live page's node."""

from __future__ import annotations

import io
import secrets
import socket
from collections.abc import Iterator
from contextlib import suppress

from rclpy.executors import SingleThreadedExecutor

from ..deliberation.json_file import read_json, write_json
from ..nodes.base.agent_node import OK, AgentNode, Diagnosis
from ..nodes.base.coroutines import Coroutines
from ..nodes.base.process import run_nodes
from ..nodes.clients.remote import Remote
from ..recording.storage import storage_folder
from ..vocabulary import InputError
from .controls import Controls
from .robot_view import RobotView
from .stops import RecentStops

EVERYWHERE = ("0.0.0.0", "::", "")
# An address that is set aside for examples. Routing to it sends nothing, and picks an interface.
_ELSEWHERE = ("192.0.2.1", 9)


class UiNode(AgentNode):
    def __init__(self) -> None:
        super().__init__("ui")
        from .server import Server

        self._coroutines = coroutines = Coroutines(self)
        remote = Remote(self, coroutines)
        view = RobotView(self, coroutines, remote)
        # The same after a restart of this process, so that an open page finds the robot again.
        token, port = self.launch.read("ui") or (self._kept_token(), self.settings.ui.port)
        self._stops = RecentStops(view, remote)
        self._server = Server(token, view, self._stops, Controls(self, coroutines, remote))
        host = self.settings.ui.host
        try:
            self._port = coroutines.start(self._server.listen(host, port)).result()
        except OSError as error:
            raise InputError(
                f"the page cannot be served at {host}:{port}: {error.strerror}"
            ) from None
        self.launch.write("ui", (token, self._port))
        coroutines.start(self._stops.watch())
        # Not through the logger, which would put the token on the ROS graph and in a file.
        print(_announcement(host, self._port, token), flush=True)

    def _kept_token(self) -> str:
        """A new one at each launch would leave a phone's Stop button dead after a reboot."""
        file = storage_folder(self.settings, self.get_namespace()) / "page.json"
        with suppress(InputError):
            if token := read_json(file, 1, lambda data: str(data["token"]), ""):
                return token
        token = secrets.token_urlsafe(16)
        try:
            write_json(file, {"format": 1, "token": token})
        except InputError as error:
            self.get_logger().warning(f"{error}, so the page's address holds for this launch only")
        return token

    def close(self) -> None:
        self._coroutines.start(self._server.close()).result()
        self._coroutines.close()

    def diagnose(self) -> Iterator[Diagnosis]:
        yield Diagnosis("live page", OK, f"served on port {self._port}")


def _announcement(host: str, port: int, token: str) -> str:
    import qrcode

    if host in EVERYWHERE:
        with socket.socket(type=socket.SOCK_DGRAM) as probe:
            host = socket.gethostname() if probe.connect_ex(_ELSEWHERE) else probe.getsockname()[0]
    address = f"http://{f'[{host}]' if ':' in host else host}:{port}/{token}/"
    code, drawn = qrcode.QRCode(border=2), io.StringIO()
    code.add_data(address)
    code.print_ascii(drawn, invert=True)
    is_local = host.startswith("127.") or host in ("localhost", "::1")
    hint = "\nOnly this machine can open it. For a phone, set ui.host to 0.0.0.0." * is_local
    return f"{drawn.getvalue()}The live page is at {address}{hint}"


def run(arguments: list[str] | None = None) -> None:
    # Only this executor lets topics be polled, so that they cost nothing while nobody looks.
    run_nodes(UiNode, executor=SingleThreadedExecutor, arguments=arguments)
