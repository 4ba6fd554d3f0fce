# How the simulator builds ../jetbot.yaml: its wheels have no encoders.
odometry: false
