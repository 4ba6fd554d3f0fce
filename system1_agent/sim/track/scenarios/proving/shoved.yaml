summary: It is kicked from the side on its way to a wall.
group: fault
draw: {distance: [0.9, 1.2]}
scene:
  things:
    wall: {x: =front + distance, length: 0.1, width: 5, height: 0.6, material: rough}
legs:
  drive: {speed: =cruise, goal: cross, x: [0.25, 0.45]}
  stop: {fault: shoved, speed: =cruise, keep_line: true, goal: stop, thing: wall, most: 2}
