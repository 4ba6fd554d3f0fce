"""Hears a robot in a bag. Apart from the rest, which must work without rosbags."""

from ..recording.bag import Bag
from .heard import TELLING_TYPES, Heard, HeardTopic

BAG_SECONDS = 120.0  # read from its start


def hear_bag(path: str, namespace: str = "") -> Heard:
    with Bag(path) as bag:
        heard = Heard(f"/{namespace.strip('/')}".rstrip("/"), is_live=False)
        heard.tree = bag.static_tree(namespace)
        heard.topics = {n: HeardTopic(n, t.type) for n, t in bag.topics.items() if t.messages}
        telling = [topic.name for topic in heard.of_type(TELLING_TYPES)]
        for time, name, message in bag.messages(telling):
            if time > bag.start + BAG_SECONDS:
                break
            heard.topics[name].take(time, message)
    return heard
