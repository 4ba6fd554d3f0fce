# The robot of `./run demo`, which is also the first robot of the proving ground.
/**:
  ros__parameters:
    mode: auto
    robot: {radius: 0.15, max_speed: 0.6, max_turn_rate: 1.5, braking: 1.0, margin: 0.10}
    sensors:
      front: {type: range, topic: range/front, mount: {x: 0.15, z: 0.08}}
      left: {type: range, topic: range/left, mount: {x: 0.125, y: 0.08, z: 0.08, yaw: 0.6}}
      right: {type: range, topic: range/right, mount: {x: 0.125, y: -0.08, z: 0.08, yaw: -0.6}}
      rear: {type: range, topic: range/rear, mount: {x: -0.15, z: 0.08, yaw: 3.1416}}
      # A ranger that is pointed down watches for drops. These look 0.35 m ahead of themselves.
      cliff_left: {type: range, topic: cliff/left, mount: {x: 0.09, y: 0.12, z: 0.16, pitch: 0.43}}
      cliff_right: {type: range, topic: cliff/right, mount: {x: 0.09, y: -0.12, z: 0.16, pitch: 0.43}}
      camera: {type: camera, topic: camera/image_raw, mount: {x: 0.15, z: 0.12, pitch: 0.25}}
      imu: {type: imu, topic: imu/data}
    mcp: {may_move: true}  # an agent that you connect with `system1 mcp` may drive it
    planner: {backend: ollama, model: "gemma3:4b"}
