"""What the nodes share: their base class, and messages to and from the vocabulary."""
