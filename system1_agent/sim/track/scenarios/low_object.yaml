summary: It is driven at something that lies under its sonars, and stops short of it.
group: avoid
needs: camera
draw: {distance: [0.9, 1.3]}
scene:
  things:
    object:
      x: =front + distance
      y: [-0.03, 0.03]
      yaw: [-0.3, 0.3]
      length: [0.08, 0.12]
      width: [0.08, 0.14]  # narrow enough to pass between the cliff sensors' beams
      height: [0.03, 0.05]
      hue: [0, 1]
      saturation: [0.5, 0.9]
      brightness: [0.3, 0.9]
legs:
  stop: {speed: =cruise, goal: stop, thing: object, least: =margin, most: 0.5}
