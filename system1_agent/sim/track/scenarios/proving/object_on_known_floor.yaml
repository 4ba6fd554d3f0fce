summary: It crosses a rug, whose look it thereby learns, and stops short of a low thing further on.
group: avoid
needs: camera
draw: {distance: [1.6, 2.0]}
scene:
  things:
    rug:
      x: 1.2
      length: 4.4
      width: 2.4
      height: 0.002
      material: paint
      pattern: [plain, speckles, blotches, tiles]
      hue: [0, 1]
      saturation: [0.1, 0.7]
      brightness: [0.3, 0.9]
    object:
      x: =front + distance
      y: [-0.03, 0.03]
      yaw: [-0.3, 0.3]
      length: [0.08, 0.12]
      width: [0.08, 0.14]
      height: [0.03, 0.05]
      hue: [0, 1]
      saturation: [0.5, 0.9]
      brightness: [0.3, 0.9]
legs:
  stop: {speed: =cruise, keep_line: true, goal: stop, thing: object, least: =margin, most: 0.5}
