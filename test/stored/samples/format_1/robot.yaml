# Written by `system1 init`. Check each GUESS, and then take that word out.
# Send your teleop or Nav2 to cmd_vel_in. Only the arbiter may command the base.
/**:
  ros__parameters:
    mode: observe  # tells what it would do; make it guard when that is right
    robot:
      radius: 0.15  # GUESS: m from the centre to the rim; or give a footprint
      max_speed: 0.5  # GUESS: m/s; your robot's top speed
      braking: 1.0  # GUESS: m/s2; docs/first-robot.md measures it
      margin: 0.1  # m kept from a hazard
    cmd_vel:
      input: twist  # what /teleop sends
      output: twist  # what /base listens to
    sensors:
      camera:  # 20 Hz
        type: camera
        topic: camera/image_raw
        mount: {x: 0.15, z: 0.12, pitch: 0.25}  # GUESS: tf_static does not place eye; measure it
        field_of_view: 1.4  # GUESS: rad; no calibrated camera_info came
        authority: slow  # make it stop once you have seen that it is right here
      imu:  # 20 Hz
        type: imu
        topic: imu/data
        mount: {z: 0.1}  # GUESS: tf_static does not place imu; measure it
        acceleration_unit: g  # GUESS: by the size of its readings
      front:  # 20 Hz
        type: range
        topic: range/front
        mount: {x: 0.1, z: 0.05}  # from tf_static, front
      scan:  # 5 Hz
        type: scan
        topic: scan
        mount: {z: 0.2}  # from tf_static, laser
        timeout: 0.6  # s; the default is too short for its rate and delay
