# Every question that is open, the oldest first.

Question[] open
