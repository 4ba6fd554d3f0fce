summary: It is driven straight at a drop-off, and stops short of it.
group: avoid
needs: drop_sensor
draw: {distance: [0.9, 1.3]}
scene:
  floor: {x: =front + distance - 3, length: 6, height: [0.15, 0.8]}
legs:
  stop: {speed: =cruise, goal: stop, thing: floor, least: =margin, most: 0.5}
