"""The nodes that feed sensors' messages to their judges."""
