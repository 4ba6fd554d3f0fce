# A TurtleBot 4 on Jazzy. `system1 init` writes nearly the same from the running robot.
#
# Its owner must switch two things on:
#   - hazard_detection, which is commented out in the Create 3's republisher.yaml;
#   - the OAK-D's depth, with `i_pipeline_type: RGBD` in its parameters.
# The package irobot_create_msgs must be installed where the agent runs.
/**:
  ros__parameters:
    mode: guard
    cmd_vel: {input: stamped, output: stamped}  # on Humble, both are twist
    robot:
      radius: 0.171
      height: 0.36       # a Lite has 0.2
      max_speed: 0.306   # the base goes no faster while its own safety is on
      max_turn_rate: 1.9
      braking: 0.9
    sensors:
      # The mounts are the standard model's. Leave them out to have them found in TF.
      lidar: {type: scan, topic: scan, mount: {x: -0.04, z: 0.193, yaw: 1.571}}
      depth: {type: depth, topic: oakd/stereo/image_raw, mount: {x: -0.06, z: 0.244}}
      camera:
        type: camera
        topic: oakd/rgb/preview/image_raw
        field_of_view: 0.74  # the preview is a square from the middle of the picture
        mount: {x: -0.06, z: 0.244}
        required: false  # the depth camera guards too, so a dark picture only slows the robot
      base: {type: create3, topic: hazard_detection}
      imu: {type: imu, topic: imu}
