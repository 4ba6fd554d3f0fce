# A verdict, or the operator's release, judged by what followed.

builtin_interfaces/Time stamp
string case_id
string answer
string by  # habit, second_look, planner, fallback or operator
string result  # progress, impact, repeated, failed or overtaken
string detail  # for people
