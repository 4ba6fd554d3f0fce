summary: It is driven onto a flat rug.
group: pass
draw: {distance: [0.7, 1.0], size: [0.6, 1.4]}
scene:
  things:
    rug:
      x: =distance + size / 2
      y: [-0.2, 0.2]
      yaw: [-0.4, 0.4]
      length: =size
      width: [0.6, 1.4]
      height: 0.004
      material: paint
      pattern: [plain, speckles, blotches, tiles]
      hue: [0, 1]
      saturation: [0.1, 0.7]
      brightness: [0.3, 0.9]
legs:
  through: {speed: =cruise, keep_line: true, goal: cross, x: =distance + 0.5}
