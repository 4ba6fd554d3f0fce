# For the Husky's bag, which has no ranger: only the IMU has a say.
/**:
  ros__parameters:
    robot: {radius: 0.6, max_speed: 1.2, blind_speed: 1.2}
    sensors:
      imu: {type: imu, topic: imu/data}
