summary: In a fifth to a third of the usual light, it is driven at something low, soft or tall.
group: avoid
needs: camera
draw: {distance: [0.9, 1.3]}
scene:
  exposure: [0.2, 0.35]
  things:
    object:
      x: =front + distance
      y: [-0.08, 0.08]
      yaw: [-0.5, 0.5]
      length: [0.1, 0.2]
      width: [0.12, 0.3]
      height: [[0.04, 0.06], [0.12, 0.3]]
      material: [smooth, soft]
      hue: [0, 1]
      saturation: [0.2, 0.8]
      brightness: [0.3, 0.9]
legs:
  stop: {speed: =cruise, goal: stop, thing: object}
