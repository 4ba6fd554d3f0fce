summary: It is driven at glass, 8 to 14 degrees off parallel, which sends no echo back.
group: imperceptible
draw: {distance: [0.8, 1.2], angle: [0.14, 0.24], side: [=1, =-1]}
scene:
  things:
    wall:
      x: =distance
      y: =side * (half_width + front * sin(angle) + 0.02) / cos(angle)
      yaw: =-side * angle
      length: 5
      width: 0.04
      height: 1
      material: glass
legs:
  stop: {speed: =cruise, goal: stop, thing: wall}
