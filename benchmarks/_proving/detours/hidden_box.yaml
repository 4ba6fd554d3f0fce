summary: A box that is lower than the lidar lies on the way, with 0.85 m free on each side.
time_limit: 30
scene:
  things:
    box: {x: [1.2, 1.4], y: [-0.05, 0.05], height: 0.1, material: rough}
    left_wall: &wall {x: 1.5, y: 1.05, length: 4.0, width: 0.1, height: 0.5, material: rough}
    right_wall: {<<: *wall, y: -1.05}
legs:
  round: {speed: =max_speed, goal: cross, x: 2.4}
