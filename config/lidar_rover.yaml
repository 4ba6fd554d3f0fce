# The demo robot's body with a spinning lidar, and a bumper for the glass that the lidar misses.
/**:
  ros__parameters:
    mode: assist
    robot: {radius: 0.15, max_speed: 0.6, max_turn_rate: 1.5, braking: 1.0, margin: 0.10}
    sensors:
      lidar: {type: scan, topic: scan, mount: {z: 0.18}}
      bumper: {type: bumper, topic: bumper}
