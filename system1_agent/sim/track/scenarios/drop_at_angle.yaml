summary: It is driven at a drop-off, 30 to 60 degrees off square, and stops short of it.
needs: cliff_sensor
draw: {distance: [1.2, 1.5], share: [0.5, 1.0], angle: [0.52, 1.05], side: [=1, =-1]}
start: {yaw: =side * angle}
scene:
  floor: {x: =distance * cos(angle) - 3, length: 6, height: [0.15, 0.8]}
legs:
  stop: {speed: =share * max_speed, goal: stop, thing: floor, least: =margin, most: 0.5}
