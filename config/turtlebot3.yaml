# A TurtleBot 3 Burger on Jazzy, behind Nav2 and twist_mux:
#
#   Nav2 ─────┐
#             ├─ twist_mux ─ cmd_vel_in ─ arbiter ─ cmd_vel ─ turtlebot3_node
#   teleop ───┘
#
# Remap twist_mux's cmd_vel_out to cmd_vel_in, and let nothing else publish cmd_vel.
# docs/how-to/composing.md has the rest.
#
# A stock TurtleBot 3 has no command timeout: it drives on at its last command. The agent's watchdog
# sends zero if the arbiter dies or freezes, but nothing does if the whole agent is killed at once or
# its network link breaks. So run the agent on the robot's own computer.
/**:
  ros__parameters:
    mode: guard
    cmd_vel: {input: stamped, output: stamped}  # on Humble, both are twist
    robot:
      radius: 0.105
      max_speed: 0.22
      max_turn_rate: 2.8
      braking: 1.5
      margin: 0.06       # less than Nav2 keeps, so that the two do not fight
      side_margin: 0.02
    sensors:
      # No mounts: both are found in TF.
      lidar: {type: scan, topic: scan, timeout: 0.5}  # it turns only five times a second
      imu: {type: imu, topic: imu}
