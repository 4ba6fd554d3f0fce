# A cheap rover: three slow sonars, no odometry, and motors that need a push to turn at all.
# It is the second robot of the proving ground; hardware/rover.yaml gives the simulator its flaws.
/**:
  ros__parameters:
    robot:
      footprint: [0.11, 0.09, -0.11, 0.09, -0.11, -0.09, 0.11, -0.09]
      max_speed: 0.4
      max_turn_rate: 2.0
      braking: 0.8
      reaction_time: 0.16
      min_speed: 0.06
      speed_error: 0.3
    sensors:
      # Its drivers send no stamps, so `latency` says how old a reading is when it arrives.
      front: {type: range, topic: range/front, timeout: 0.6, latency: 0.06, mount: {x: 0.11, z: 0.06}}
      left: {type: range, topic: range/left, timeout: 0.6, latency: 0.06, mount: {x: 0.10, y: 0.06, z: 0.06, yaw: 0.5}}
      right: {type: range, topic: range/right, timeout: 0.6, latency: 0.06, mount: {x: 0.10, y: -0.06, z: 0.06, yaw: -0.5}}
