# A robot of the size of the BARN Challenge's Jackal, with a spinning lidar.
/**:
  ros__parameters:
    mode: assist
    robot:
      footprint: [[0.254, 0.215], [-0.254, 0.215], [-0.254, -0.215], [0.254, -0.215]]
      max_speed: 0.6
      braking: 1.0
    sensors:
      lidar: {type: scan, topic: scan, mount: {z: 0.18}}
      bumper: {type: bumper, topic: bumper}
