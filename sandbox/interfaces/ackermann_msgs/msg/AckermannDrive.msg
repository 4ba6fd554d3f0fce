float32 steering_angle
float32 speed
