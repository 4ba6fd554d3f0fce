summary: In `assist`, it is driven up a blind alley and finds its own way out.
group: pass
mode: assist
draw:
  depth: [0.9, 1.2]
  room: [0.25, 0.4]  # on either side of the robot
  material: [smooth, rough]
  hue: [0, 1]
  brightness: [0.6, 0.95]
start: {y: [-0.05, 0.05], yaw: [-0.05, 0.05]}
scene:
  things:
    left_wall: &wall
      x: =depth / 2
      y: =half_width + room + 0.05
      length: =depth
      width: 0.1
      height: 0.6
      material: =material
      hue: =hue
      brightness: =brightness
    right_wall:
      <<: *wall
      y: =-(half_width + room + 0.05)
    end:
      <<: *wall
      x: =depth + 0.05
      y: 0
      length: 0.1
      width: =2 * (half_width + room + 0.1)
legs:
  in: {speed: =cruise, goal: approach, thing: end, most: 0.5}
  out: {speed: =cruise, goal: cross, x: 0}
