summary: It is driven at a drop-off, 30 to 60 degrees off square, and stops short of it.
group: avoid
needs: drop_sensor
draw: {distance: [1.2, 1.5], angle: [0.52, 1.05], side: [=1, =-1]}
start: {yaw: =side * angle}
scene:
  floor: {x: =distance * cos(angle) - 3, length: 6, height: [0.15, 0.8]}
legs:
  stop: {speed: =cruise, goal: stop, thing: floor, least: =margin, most: 0.5}
