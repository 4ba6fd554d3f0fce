# Where one of a camera's sectors ends in its upright picture. Places run from 0 to 1.

uint8 finding  # as in Sector
float32 confidence
float32 left
float32 right
float32 row  # from the top
bool on_path  # it lies in the lane straight ahead of the camera
