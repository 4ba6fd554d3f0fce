# One thing that the planner may choose.

string name
string consequence
Argument[] arguments
