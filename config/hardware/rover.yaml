# How the simulator builds ../rover.yaml. Its deadband, braking and reaction time are as stated there.
sonar: {period: 0.14, delay: 0.06}
motors: {speed_error: 0.3, mismatch: 0.02}
odometry: false
stamps: false
