# What the robot is waiting to hear from the operator. Answer it through `system1/mission`.

string id
string text
string[] answers  # empty when any words will do
string camera  # the one that shows what it is about, if any
