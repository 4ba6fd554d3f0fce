# One step of a mission, or a plain command. The arbiter answers each with exactly one Report.

string id
string move  # stop, resume, wander, forward, back_up, turn, go_round_left or go_round_right
float64 amount  # m for forward and back_up; rad for turn, positive to the left
