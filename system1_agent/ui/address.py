"""The page's address. It is kept on the disk, or a phone's Stop would be dead after each reboot."""

from __future__ import annotations

import fcntl
import io
import secrets
import socket
import struct
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..deliberation.json_file import read_json, write_json
from ..recording.storage import storage_folder
from ..settings import Settings

EVERYWHERE = ("0.0.0.0", "::", "")
_SIOCGIFADDR = 0x8915
_VIRTUAL = ("lo", "docker", "br-", "virbr", "veth")  # interfaces that no phone is behind


class Address(NamedTuple):
    host: str  # that is listened on
    port: int
    token: str

    def announcement(self) -> str:
        """With a QR code only if another machine could open it."""
        hosts = network_hosts() if self.host in EVERYWHERE else [self.host]
        first, *others = map(self._url, hosts or ["127.0.0.1"])
        lines = [f"The live page is at {first}", *(f"The live page is also at {o}" for o in others)]
        if not hosts:
            lines.append("Only this machine can open it, until it has joined a network.")
        elif self.host.startswith("127.") or self.host in ("localhost", "::1"):
            lines.append("Only this machine can open it. For a phone, serve it on host 0.0.0.0.")
        else:
            lines.insert(0, _qr_code(first))
        return "\n".join(lines)

    def _url(self, host: str) -> str:
        return f"http://{f'[{host}]' if ':' in host else host}:{self.port}/{self.token}/"


class AddressFile:
    """Only its owner can read it. Its methods raise InputError if it cannot be used."""

    def __init__(self, settings: Settings, namespace: str) -> None:
        self.path: Path = storage_folder(settings, namespace) / "page.json"
        self._ui = settings.ui

    def read(self) -> Address | None:
        def parse(data: dict[str, str]) -> Address | None:
            host, port = data.get("host", self._ui.host), data.get("port", self._ui.port)
            return Address(str(host), int(port), str(data["token"])) if data["token"] else None

        return read_json(self.path, 1, parse, None)

    def write(self, address: Address) -> None:
        write_json(self.path, {"format": 1, **address._asdict()})


def new_token() -> str:
    return secrets.token_urlsafe(16)


def network_hosts() -> list[str]:
    """Wi-Fi comes first. A robot that is its own hotspot has no route that would tell."""
    names = [name for _, name in socket.if_nameindex() if not name.startswith(_VIRTUAL)]
    hosts = []
    with socket.socket() as any_socket:
        for name in sorted(names, key=lambda name: not name.startswith("wl")):
            with suppress(OSError):  # it has no address
                answer = fcntl.ioctl(any_socket, _SIOCGIFADDR, struct.pack("40s", name.encode()))
                hosts.append(socket.inet_ntoa(answer[20:24]))
    return hosts


def _qr_code(url: str) -> str:
    import qrcode

    code, drawn = qrcode.QRCode(border=2), io.StringIO()
    code.add_data(url)
    code.print_ascii(drawn, invert=True)
    return drawn.getvalue().rstrip("\n")
