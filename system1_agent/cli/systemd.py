"""The text of the agent's systemd unit."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ..nodes.startup.processes import BAD_INPUT
from ..vocabulary import InputError

_NOT_FOUND = 127  # the status of `env`, once the virtual environment is gone
_UNIT = """\
# Written by `system1 service`. To change it, run that again.
[Unit]
Description=system1_agent, which guards the robot's motion
# DDS uses only the network interfaces that exist when it starts.
Wants=network-online.target
After=network-online.target systemd-logind.service
StartLimitIntervalSec=0

[Service]
User={user}
WorkingDirectory=-{folder}/
{environment}
# For secrets, such as a model server's key.
EnvironmentFile=-/etc/default/%N
# When a user who does not linger logs out, logind deletes that user's files in /dev/shm.
# Fast DDS then delivers nothing between the running nodes, not even a stop.
ExecStartPre=+/bin/loginctl enable-linger {user}
# The libraries' folders are named only here, so that the line above does not load them as root.
ExecStart=/usr/bin/env {command}
RuntimeDirectory=%N
RuntimeDirectoryMode=0700
SyslogIdentifier=%N
# With `mixed`, the supervisor's death would get the arbiter killed before it sends its last zero.
KillMode=control-group
TimeoutStopSec=10
Restart=on-failure
RestartSec=3
# Starting again would not mend a mistake in the robot file, a missing library or a missing Python.
RestartPreventExitStatus={final}

[Install]
WantedBy=multi-user.target
"""


def unit(command: Sequence[str], variables: Mapping[str, str], user: str, folder: Path) -> str:
    if "=" in command[0]:  # `env` would take it for a variable
        raise InputError(f"the unit cannot start {command[0]}, because its path has an equals sign")
    if not str(folder).isprintable():
        raise InputError(f"systemd cannot work in the folder {str(folder)!r}; run this in another")
    assignments = [f"{name}={value}" for name, value in variables.items()]
    loaders = [each for each in assignments if each.startswith("LD_")]
    return _UNIT.format(
        user=user,
        folder=str(folder).rstrip("/").replace("%", "%%"),
        environment="\n".join(f"Environment={_quoted(a)}" for a in assignments if a not in loaders),
        command=" \\\n  ".join(_quoted(word).replace("$", "$$") for word in [*loaders, *command]),
        final=f"{BAD_INPUT} {_NOT_FOUND}",
    )


def _quoted(word: str) -> str:
    try:
        word.encode()
    except UnicodeEncodeError:
        raise InputError(f"systemd takes only UTF-8, and {word!a} is not") from None
    escapes = {code: f"\\x{code:02x}" for code in (*range(32), 127)}
    escapes |= {ord("\\"): "\\\\", ord('"'): '\\"', ord("%"): "%%"}
    return f'"{word.translate(escapes)}"'
