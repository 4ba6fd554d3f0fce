summary: It wanders past a box, a glass pane, a drop-off, a low object and a stain.
# Left to itself it turns left at what it has measured, and goes round what only the camera sees.
# Those come last, where no choice of a planner's can spoil the rest. The walls echo at any angle.
mode: auto
time_limit: 61
start: {x: 0, y: -0.1, yaw: 1.5708}
scene:
  light: 0.8
  light_bearing: 0.6
  floor:
    {x: 0, y: 2, length: 10, width: 6.2, height: 0.5,
     pattern: planks, hue: 0.09, saturation: 0.35, brightness: 0.85}
  things:
    box: {x: 0, y: 1.4, length: 0.45, width: 0.35, height: 0.35, hue: 0.6, saturation: 0.6}
    glass: {x: -1.5, y: 0.95, length: 0.04, width: 1.1, height: 1, material: glass}
    low_object:
      {x: 0.4, y: -0.65, length: 0.1, width: 0.14, height: 0.04, hue: 0.0, saturation: 0.8}
    stain:
      {x: 2.6, y: -0.65, length: 0.3, height: 0.002, round: true, material: paint,
       pattern: blotches, hue: 0.08, saturation: 0.5, brightness: 0.5}
    end_wall: {x: 4.4, y: 1.9, length: 0.1, width: 6, height: 0.8, material: rough}
legs:
  wander: {goal: last, duration: 60}
