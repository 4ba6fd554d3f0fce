# For the Neato's bag.
/**:
  ros__parameters:
    robot: {radius: 0.17, max_speed: 0.3}
    sensors:
      lidar: {type: scan, topic: scan, timeout: 0.6}
