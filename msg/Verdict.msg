# The answer chosen for a case, and by whom.

string case_id
string answer
string by  # habit, planner, fallback or operator
string reason
