summary: It is driven along one strip of tape and over another.
group: pass
draw: {hue: [0, 1], saturation: [0.0, 0.9], brightness: [0.1, 1.0], width: [0.02, 0.05]}
scene:
  things:
    across: &tape
      x: [0.7, 1.0]
      yaw: [0.9, 2.2]
      length: 2
      width: =width
      height: 0.001
      material: paint
      hue: =hue
      saturation: =saturation
      brightness: =brightness
    along: {<<: *tape, x: 1.2, y: [-0.25, 0.25], yaw: [-0.1, 0.1], length: 3}
legs:
  through: {speed: =cruise, keep_line: true, goal: cross, x: 1.3}
