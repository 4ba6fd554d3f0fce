summary: It wanders past a box, a glass pane, a low object and a stain, to a drop-off.
# Left to itself it turns left at what it has measured, and goes round what only the camera sees.
mode: auto
time_limit: 81
start: {x: -1.2, y: 1.1, yaw: 3.1416}
scene:
  light: 0.8
  light_bearing: 0.6
  floor:
    {x: -1.1, length: 7.8, height: 0.5, pattern: speckles, hue: 0.09, saturation: 0.35, brightness: 0.85}
  things:
    # Walls on its right make the left the freer side.
    north_wall: {x: -2.0, y: 1.65, length: 2.1, width: 0.1, height: 0.6, material: rough}
    west_wall: {x: -3.0, y: 0.5, length: 0.1, width: 2.4, height: 0.6, material: rough}
    box: {x: -2.7, y: 1.2, length: 0.35, width: 0.45, height: 0.35, hue: 0.6, saturation: 0.6}
    glass: {x: -2.25, y: -0.3, length: 0.9, width: 0.04, height: 1, material: glass}
    low_object: {x: -0.9, y: 0, length: 0.1, width: 0.14, height: 0.05, hue: 0, saturation: 0.8}
    stain:
      {x: 1.05, y: 0.12, length: 0.36, height: 0.002, round: true, material: paint,
       pattern: blotches, hue: 0.08, saturation: 0.5, brightness: 0.5}
legs:
  wander: {goal: last, duration: 80}
