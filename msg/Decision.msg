# The command sent, with the rule and the evidence that shaped it.

builtin_interfaces/Time stamp
string mode
string state  # the state of the user's own rules
geometry_msgs/Twist wanted   # by the driver, or by the arbiter's own steering
geometry_msgs/Twist allowed  # what the rules leave of it
geometry_msgs/Twist sent     # the same, but in observe mode the driver's command
string action  # go, slow, stop or idle
string rule    # the rule that bound hardest; empty when none did
string hold    # out_of_view, seen_drop, zones_lost or not_up, where that changes the remedy
string sensor  # whose evidence it rested on, if any
float64 confidence
string reason  # for people
string manoeuvre  # the skill or steering under way, if any
string agent  # what it is doing for an outside agent, if anything
bool overridden
string[] latches
int64 last_stop  # a number that rises with each stop; an order names the stop that it ends by this
float64 last_stop_age  # s since it last rose
