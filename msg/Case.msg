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
string sensor  # whose evidence it rests on, if any
string rule  # the one that holds or slows the robot, or the user's that asks
string hold  # as in Decision
bool stops true  # whether the robot stands for it
bool releasable  # it rests on a camera's word alone, and that is of no drop
bool drop  # a camera sees a drop on the path, which a plain release leaves standing
bool blind_to_drops  # it rests on a camera's word, and no sensor measures drops
