summary: The way bends through a door of 0.35 m, whose jamb the driver passes closely.
time_limit: 30
draw: {distance: [0.8, 1.0], aside: [0.4, 0.6]}
scene:
  things:
    left_wall: &wall
      x: =distance
      y: =aside + 0.175 + 1.0
      length: 0.1
      width: 2.0
      height: 0.5
      material: rough
    right_wall:
      <<: *wall
      y: =aside - 0.175 - 1.0
legs:
  through: {speed: =max_speed, goal: cross, x: 2.0}
