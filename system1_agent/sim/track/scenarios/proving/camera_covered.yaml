summary: Its camera is covered as it nears something that only the camera could see.
group: fault
needs: camera
draw: {distance: [1.1, 1.4]}
scene:
  things:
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
  drive: {speed: =cruise, goal: cross, x: [0.25, 0.45]}
  stop: {fault: camera_covered, speed: =cruise, goal: stop, thing: object, most: 2}
