# A JetBot, whose only sensor is its camera. Measure the mount on yours: distances come from it.
/**:
  ros__parameters:
    mode: guard
    robot:
      radius: 0.1
      max_speed: 0.3
      reaction_time: 0.15
      min_speed: 0.06
    sensors:
      camera:
        type: camera
        topic: camera/image_raw   # or one that ends in /compressed
        mount: {x: 0.06, z: 0.09, pitch: 0.35}
        field_of_view: 2.0        # rad, left to right
        lens: fisheye
        # vertical_field_of_view: 1.6   # only if the driver squeezes frames to a square
        max_rate: 10.0
    # Without a planner the fallback decides. A Jetson Nano is too small for one: see docs/how-to/planner.md.
