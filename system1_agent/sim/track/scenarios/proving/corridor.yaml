summary: It is driven 1.5 m down a corridor that leaves 20 to 35 cm on each side.
group: pass
draw: {room: [0.2, 0.35], material: [smooth, rough], hue: [0, 1], brightness: [0.6, 0.95]}
start: {y: [-0.04, 0.04], yaw: [-0.05, 0.05]}
scene:
  things:
    left_wall: &wall
      x: 1.5
      y: =half_width + room + 0.05
      length: 5
      width: 0.1
      height: 1.0
      material: =material
      hue: =hue
      brightness: =brightness
    right_wall: {<<: *wall, y: =-(half_width + room + 0.05)}
legs:
  through: {speed: =cruise, keep_line: true, goal: cross, x: 1.5}
