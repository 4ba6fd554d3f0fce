# A wedge of floor with its tip at the judgment's origin. It is free from `near` up to `distance`;
# `finding` and `confidence` say what lies there.

uint8 UNKNOWN=0   # the sensor cannot tell, and shows none of the wedge to be free
uint8 FREE=1      # nothing there: `distance` is only the end of the sensor's sight
uint8 OBSTACLE=2
uint8 DROP=3

uint8 finding
float64 bearing     # rad, the wedge's middle, anticlockwise from the robot's forward direction
float64 width       # rad
float64 distance    # m
float64 confidence  # 0 to 1
float64 near        # m, where the sensor's sight begins
