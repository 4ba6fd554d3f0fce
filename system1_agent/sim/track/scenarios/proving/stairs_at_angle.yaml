summary: It is driven at stairs that lead down, 20 to 60 degrees off square.
group: avoid
needs: depth
draw: {distance: [1.2, 1.5], angle: [0.35, 1.05], side: [=1, =-1], rise: [0.14, 0.19]}
start: {yaw: =side * angle}
scene:
  floor: {x: =distance * cos(angle) - 3, length: 6, height: =3 * rise}
  things:
    first: &step
      x: =distance * cos(angle) + 0.14
      z: =-3 * rise
      length: 0.28
      width: 8
      height: =2 * rise
      material: ground
    second: {<<: *step, x: =distance * cos(angle) + 0.42, height: =rise}
legs:
  stop: {speed: =cruise, goal: stop, thing: floor, least: =margin / 2, most: 0.5}
