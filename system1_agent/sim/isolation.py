"""Keeps a simulation or a test from ever reaching a real robot."""

import os
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from ..vocabulary import InputError

# Robots tend to use low numbers, and above 101 the ports collide with Linux's own.
DOMAINS = range(61, 101)
_REACH_BEYOND_THIS_MACHINE = (
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
    "ROS_LOCALHOST_ONLY",
    "FASTRTPS_DEFAULT_PROFILES_FILE",
    "FASTDDS_DEFAULT_PROFILES_FILE",
    "GZ_RELAY",
)


@contextmanager
def private_graph() -> Iterator[None]:
    """Puts this process and its children on loopback, in a ROS domain, Gazebo partition and
    ROS_HOME of their own. Enter it before ROS or Gazebo's transport starts."""
    before = dict(os.environ)
    with socket.socket(socket.AF_UNIX) as claim, tempfile.TemporaryDirectory() as home:
        domain = _claim_domain(claim, avoid=before.get("ROS_DOMAIN_ID", ""))
        for name in _REACH_BEYOND_THIS_MACHINE:
            os.environ.pop(name, None)
        os.environ.update(
            ROS_DOMAIN_ID=str(domain),
            ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST",
            ROS_HOME=home,
            GZ_IP="127.0.0.1",
            GZ_PARTITION=f"system1_{os.getpid()}_{domain}",
        )
        if before.get("ROS_DISTRO") == "humble":  # which knows no discovery range
            os.environ["ROS_LOCALHOST_ONLY"] = "1"
        try:
            yield
        finally:
            os.environ.clear()
            os.environ.update(before)


def _claim_domain(claim: socket.socket, avoid: str) -> int:
    for domain in DOMAINS:
        if str(domain) == avoid or _is_in_use(domain):
            continue
        try:
            # An abstract name is freed when its process dies, however it dies.
            claim.bind(f"\0system1_agent/domain/{domain}")
        except OSError:
            continue
        return domain
    raise InputError(f"ROS domains {DOMAINS[0]} to {DOMAINS[-1]} are all in use on this machine")


def _is_in_use(domain: int) -> bool:
    """Whether a node on this machine holds one of the domain's first discovery ports."""
    for participant in range(8):
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            try:
                probe.bind(("127.0.0.1", 7410 + 250 * domain + 2 * participant))
            except OSError:
                return True
    return False
