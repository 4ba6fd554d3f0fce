# What a sensor says is where, how confidently, captured when, valid for how long, and why.

uint8 OK=0
uint8 CANNOT_TELL=1
uint8 BROKEN=2

string sensor  # its name in the robot file
string sense "range"  # range, depth, floor, vision, touch, motion, object or label
builtin_interfaces/Time captured
float64 valid_for  # s after `captured`; 0 takes the sensor's `timeout` from the robot file
uint8 status
string label  # one word for the whole reading, which users' rules can match
float64 confidence  # in the label, 0 to 1
string reason  # for people
float64 x  # m, the origin of the sectors in the robot's frame
float64 y
float64 z  # m, the sensor's height above the floor
Sector[] sectors
float64 unchanged_for  # s for which the readings have been identical, where motion should change them
string warning  # a fault that the judge works round, for /diagnostics
float64 speed_limit  # m/s that what was detected allows, with the sense `object`; 0 sets no limit
bool has_turn_rate  # with the sense `motion`, if there is a gyroscope
float64 turn_rate  # rad/s anticlockwise
