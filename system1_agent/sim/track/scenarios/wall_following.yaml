summary: It is driven 2 m along a wall, 15 to 25 cm from its side, and keeps its speed.
group: pass
draw: {gap: [0.15, 0.25], side: [=1, =-1]}
start: {yaw: [-0.05, 0.05]}
scene:
  things:
    wall:
      x: 1.5
      y: =side * (half_width + gap + 0.05)
      length: 5.0
      width: 0.1
      height: [0.4, 1.0]
      material: [smooth, rough]
      hue: [0, 1]
      saturation: [0.0, 0.3]
      brightness: [0.6, 0.95]
legs:
  follow: {speed: =cruise, keep_line: true, goal: cross, x: 2.0, pace: 0.8}
