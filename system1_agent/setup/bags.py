"""Hears a robot in a bag. Apart from the rest, which must work without rosbags."""

from ..recording.bags.bag import Bag
from ..vocabulary import TopicSample
from .graph_sample import GraphSample

BAG_SECONDS = 120.0  # read from its start


def hear_bag(path: str, namespace: str = "") -> GraphSample:
    with Bag(path) as bag:
        heard = GraphSample(namespace, is_live=False)
        heard.tree = bag.static_tree(namespace)
        heard.topics = {n: TopicSample(n, t.type) for n, t in bag.topics.items() if t.messages}
        for time, name, message in bag.messages(topic.name for topic in heard.telling()):
            if time > bag.start + BAG_SECONDS:
                break
            heard.topics[name].take(time, message)
    return heard
