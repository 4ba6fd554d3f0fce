# A situation that System 1 is unsure of, with the answers that are possible in it.

string id
string kind  # doubt, blocked, impact, stuck, sensor, state or rule
builtin_interfaces/Time opened
string mode
string state
string summary
string[] answers
string[] evidence  # one line a sensor
Attempt[] tried
string freer_side  # left or right
