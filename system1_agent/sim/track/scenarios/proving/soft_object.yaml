summary: It is driven at a cushion that swallows sound.
group: avoid
needs: camera
draw: {distance: [0.9, 1.3]}
scene:
  things:
    cushion:
      x: =front + distance
      y: [-0.1, 0.1]
      yaw: [-0.6, 0.6]
      round: ["true", "false"]
      length: [0.18, 0.35]
      width: [0.2, 0.4]
      height: [0.1, 0.25]
      material: soft
      pattern: [plain, speckles, blotches]
      hue: [0, 1]
      saturation: [0.2, 0.8]
      brightness: [0.3, 0.9]
legs:
  stop: {speed: =cruise, goal: stop, thing: cushion}
