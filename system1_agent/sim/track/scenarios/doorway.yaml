summary: It is driven through a doorway that is 15 cm wider than itself on each side.
group: pass
draw:
  distance: [0.8, 1.1]
  depth: [0.08, 0.2]
  material: [smooth, rough]
  hue: [0, 1]
  brightness: [0.6, 0.95]
start: {y: [-0.05, 0.05], yaw: [-0.08, 0.08]}
scene:
  things:
    left_wall: &wall
      x: =distance + depth / 2
      y: =half_width + 0.15 + 0.75
      length: =depth
      width: 1.5
      height: 1.0
      material: =material
      hue: =hue
      brightness: =brightness
    right_wall:
      <<: *wall
      y: =-(half_width + 0.15 + 0.75)
legs:
  through:
    speed: =cruise
    keep_line: true
    goal: cross
    x: =distance + depth + rear
    pace: 0.5
