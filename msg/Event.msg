# Something that happened once, such as a latch, a verdict or a question for the operator.

builtin_interfaces/Time stamp
string name
string detail  # for people
