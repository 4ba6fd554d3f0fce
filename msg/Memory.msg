# One thing that the robot has learnt or been told.

string kind  # floor, habit, note, place, zone or phrase
string id
string text  # for people
