"""Reads a rosbag without ROS: MCAP, sqlite3 or ROS 1, whole or as one of its files."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from rosbags import rosbag1
from rosbags.interfaces import MessageDefinitionFormat
from rosbags.typesys import Stores, get_types_from_idl, get_types_from_msg, get_typestore

from ...ros_data.mounts import StaticTree, tf_topics
from ...vocabulary import InputError
from .files import open_readers, raw_messages

TF_TIME = 5.0  # s within which a driver repeats its mounts
TRANSFORMS = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")
# For a bag that holds no definitions. Range gained a field between the two.
_DISTRIBUTIONS = (Stores.ROS2_HUMBLE, Stores.ROS2_JAZZY)
_IDL_SEPARATOR = re.compile(r"^={80}\nIDL: .*\n", re.MULTILINE)
_standard_types = cache(get_typestore)


class Topic(NamedTuple):
    name: str  # with its leading slash
    type: str  # as in sensor_msgs/msg/Range, in a ROS 1 bag too
    messages: int


class BagMessage(NamedTuple):
    time: float  # s, when the recorder got it
    topic: str
    content: Any  # has the fields of the ROS 2 message


class Bag(ExitStack):
    """Use it in a `with`. Whatever is wrong with the files is an InputError."""

    def __init__(self, path: str | Path) -> None:
        super().__init__()
        self.path = Path(path).expanduser()
        self.topics: dict[str, Topic] = {}
        self.unreadable: Counter[str] = Counter()  # messages that were skipped, by topic
        self.damage = ""  # why the messages ended early, if they did
        self._decoders: dict[str, list[Callable[[bytes, str], Any]]] = {}
        with _as_input_error(f"{self.path} cannot be read as a bag"), ExitStack() as opened:
            self._readers = open_readers(self.path, opened)
            filled = [reader for reader in self._readers if reader.message_count]
            if not filled:
                raise InputError(f"{self.path} holds no messages")
            self.push(opened.pop_all())
        self.start: float = min(reader.start_time for reader in filled) / 1e9
        self.end: float = max(reader.end_time for reader in filled) / 1e9
        for connection in (each for reader in filled for each in reader.connections):
            name = _absolute(connection.topic)
            known = self.topics.get(name, Topic(name, connection.msgtype, 0))
            if known.type == connection.msgtype:
                self.topics[name] = known._replace(messages=known.messages + connection.msgcount)
            elif connection.msgcount > known.messages:
                self.topics[name] = Topic(name, connection.msgtype, connection.msgcount)

    def find(self, name: str, namespace: str = "") -> Topic | None:
        """The topic that a node would hear by this name, if it has messages. Without a namespace,
        a relative name is also looked for in every other."""
        filled = {key: topic for key, topic in self.topics.items() if topic.messages}
        if name.startswith("/") or namespace.strip("/") or f"/{name}" in filled:
            is_absolute = name.startswith("/")
            return filled.get(name if is_absolute else _absolute(f"{namespace.strip('/')}/{name}"))
        found = sorted(key for key in filled if key.endswith(f"/{name}"))
        if len(found) > 1:
            raise InputError(f"{name} may be {' or '.join(found[:4])}; choose with --namespace")
        return filled[found[0]] if found else None

    def messages(self, topics: Iterable[str]) -> Iterator[BagMessage]:
        """In the order of recording. Run one such loop at a time: they share the open files."""
        wanted = {name: self.topics[name].type for name in topics}
        for reader in self._readers:
            chosen = [c for c in reader.connections if wanted.get(_absolute(c.topic)) == c.msgtype]
            for connection in chosen:
                self._prepare(connection, isinstance(reader, rosbag1.Reader))
            try:
                for connection, time, raw in raw_messages(reader, chosen) if chosen else ():
                    topic = _absolute(connection.topic)
                    if (content := self._decode(raw, connection.msgtype)) is None:
                        self.unreadable[topic] += 1
                    else:
                        yield BagMessage(time / 1e9, topic, content)
            except Exception as error:  # each storage and each compressor has errors of its own
                self.damage = _one_line(error)

    def first(self, topic: str) -> Any:
        """The content of a topic's first message, or None."""
        return next((message.content for message in self.messages([topic])), None)

    def static_tree(self, namespace: str = "") -> StaticTree:
        """All of `tf_static`, and the start of `tf`. Ask it for `mount(frame_id, base_frame)`."""
        tree = StaticTree()
        for kind, until in (("tf", self.start + TF_TIME), ("tf_static", math.inf)):
            names = [
                name
                for name, topic in self.topics.items()
                if topic.type in TRANSFORMS
                and name.endswith(f"/{kind}")
                and (not namespace or name in tf_topics(namespace, kind))
            ]
            for time, topic, content in self.messages(names):
                if time > until:
                    break
                tree.add(content, topic if namespace else f"/{kind}")
        return tree

    def _prepare(self, connection: Any, is_ros1: bool) -> None:
        """Type by type. AnyReader refuses a whole bag for one unused type that it cannot parse."""
        kind, definition = connection.msgtype, connection.msgdef
        if kind in self._decoders:
            return
        if definition.format is MessageDefinitionFormat.NONE or not definition.data.strip():
            stores = [_standard_types(name) for name in _DISTRIBUTIONS]
            if not (stores := [store for store in stores if kind in store.fielddefs]):
                raise InputError(
                    f"{connection.topic} is a {kind}, whose definition is not in the bag; "
                    "MCAP bags hold their definitions"
                )
        else:
            stores = [get_typestore(Stores.EMPTY)]
            with _as_input_error(f"the bag's definition of {kind} cannot be read"):
                if definition.format is MessageDefinitionFormat.MSG:
                    stores[0].register(get_types_from_msg(definition.data, kind))
                else:
                    parts = filter(str.strip, _IDL_SEPARATOR.split(definition.data))
                    found = [get_types_from_idl(part) for part in parts]
                    stores[0].register({key: each[key] for each in found for key in each})
        self._decoders[kind] = [
            store.deserialize_ros1 if is_ros1 else store.deserialize_cdr for store in stores
        ]

    def _decode(self, raw: bytes, kind: str) -> Any:
        for decode in self._decoders[kind]:
            with suppress(Exception):  # generated code fails in whatever way the bytes lead it to
                return decode(raw, kind)
        return None


def _absolute(topic: str) -> str:
    return "/" + topic.lstrip("/")


def _one_line(error: Exception) -> str:
    text = " ".join(str(error).split())[:200] or type(error).__name__
    if "end magic" in text:
        return "it was cut off before its end; `mcap recover` repairs that"
    return text


@contextmanager
def _as_input_error(what: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # rosbags lets its parsers' own errors through
        raise InputError(f"{what}: {_one_line(error)}") from None
