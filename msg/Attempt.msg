# An answer that was already tried in a situation.

string answer
string outcome  # how it went, for people and planners
