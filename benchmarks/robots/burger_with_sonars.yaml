# config/turtlebot3.yaml with its mounts written out, and three sonars below the lidar.
/**:
  ros__parameters:
    mode: guard
    robot: {radius: 0.105, max_speed: 0.22, max_turn_rate: 2.8, braking: 1.5, margin: 0.06, side_margin: 0.02}
    sensors:
      lidar: {type: scan, topic: scan, timeout: 0.5, mount: {x: -0.032, z: 0.18}}
      front: {type: range, topic: range/front, mount: {x: 0.09, z: 0.05}}
      left: {type: range, topic: range/left, mount: {x: 0.074, y: 0.051, z: 0.05, yaw: 0.6}}
      right: {type: range, topic: range/right, mount: {x: 0.074, y: -0.051, z: 0.05, yaw: -0.6}}
