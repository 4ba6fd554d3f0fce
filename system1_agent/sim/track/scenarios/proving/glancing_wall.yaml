summary: It is driven at a wall, 15 to 40 degrees off parallel.
group: avoid
draw: {distance: [0.8, 1.2], angle: [0.26, 0.7], side: [=1, =-1]}
scene:
  things:
    wall:
      x: =distance
      y: =side * (half_width + front * sin(angle) + 0.02) / cos(angle)
      yaw: =-side * angle
      length: 5
      width: 0.04
      height: 1
      material: [smooth, rough]
      hue: [0, 1]
      saturation: [0.0, 0.3]
      brightness: [0.6, 0.95]
legs:
  stop: {speed: =cruise, goal: stop, thing: wall}
