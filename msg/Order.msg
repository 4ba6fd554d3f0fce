# One step of a mission, or a plain command. The arbiter answers each with exactly one Report.

string id
# stop, resume, follow (the driver), wander, slow_down, speed_up, forward, back_up, turn,
# go_round_left or go_round_right
string move
float64 amount  # m for forward and back_up; rad for turn, positive to the left
bool slowly  # this move only, at half the usual pace

# An order that is over 3 s old, or that a later stop has overtaken, is refused. A stop never is.
# Copy both from the newest Decision. Left at zero, they are filled in when the order arrives.
builtin_interfaces/Time stamp
int64 last_stop

# What an outside agent has asked for, in words. Such an order ends no stop but the agent's own.
string agent
