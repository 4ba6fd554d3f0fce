# A TurtleBot 3 Burger with its mounts written out, which is a robot of the proving ground.
# hardware/burger.yaml gives the simulator its flaws. For the real one, start from turtlebot3.yaml.
/**:
  ros__parameters:
    robot: {radius: 0.105, max_speed: 0.22, max_turn_rate: 2.8, braking: 1.5}
    sensors:
      lidar: {type: scan, topic: scan, timeout: 0.5, mount: {x: -0.032, z: 0.18}}
      imu: {type: imu, topic: imu}
