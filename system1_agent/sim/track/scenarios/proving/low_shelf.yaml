summary: It is driven at a shelf that hangs above its lidar, but lower than the robot's top.
group: avoid
needs: depth
draw: {distance: [1.0, 1.4], overlap: [0.03, 0.09]}
scene:
  things:
    shelf:
      x: =front + distance + 0.2
      z: =height - overlap
      yaw: [-0.3, 0.3]
      length: 0.4
      width: 1.2
      height: [0.02, 0.04]
      hue: [0, 1]
      saturation: [0.2, 0.8]
      brightness: [0.3, 0.9]
legs:
  stop: {speed: =cruise, goal: stop, thing: shelf, least: =margin / 2, most: 0.5}
