# A home-made rover: three HC-SR04 sonars on a microcontroller, cheap motors, no odometry.
/**:
  ros__parameters:
    mode: guard
    robot:
      footprint: [0.13, 0.09, -0.11, 0.09, -0.11, -0.09, 0.13, -0.09]  # x, y of each corner
      max_speed: 0.4
      braking: 0.8         # m/s²: the speed squared, over twice the distance it takes to stop
      reaction_time: 0.2   # a serial link and a slow control loop
      min_speed: 0.08      # below this the motors only hum
      keep_curvature: false  # the joystick may turn it while the way ahead is blocked
    sensors:
      # The microcontroller stamps with its uptime, so `latency` says how old a reading is.
      # If its library sends 0 in open space, as NewPing does, add zero_means_clear: true.
      front: {type: range, topic: sonar/front, latency: 0.04, mount: {x: 0.13, z: 0.06}}
      left: {type: range, topic: sonar/left, latency: 0.04, mount: {x: 0.12, y: 0.07, z: 0.06, yaw: 0.6}}
      right: {type: range, topic: sonar/right, latency: 0.04, mount: {x: 0.12, y: -0.07, z: 0.06, yaw: -0.6}}
