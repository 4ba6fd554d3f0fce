# The answer chosen for a case, and by whom.

string case_id
string answer
string by  # habit, second_look, planner, fallback or operator
string reason
float64 took  # s from the case's arrival to the verdict

# Empty unless a planner was asked.
string model
string prompt
string reply  # the model's answer as it wrote it, or the planner's fault
uint32 prompt_tokens
uint32 answer_tokens
