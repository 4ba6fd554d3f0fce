summary: Somebody steps out from behind a corner, timed to meet a robot that does not yield.
group: avoid
needs: motion_sensor
draw:
  side: [=1, =-1]
  pace: [0.5, 1.0]
  aside: [0.7, 0.9]  # m from the robot's side to the wall
  meets: [3.0, 3.6]
  distance: =cruise * (meets - 0.1 - cruise / 2) + 0.1
scene:
  things:
    wall:
      x: =distance - 0.25 - 1.5
      y: =side * (half_width + aside + 1.5)
      length: 3
      width: 3
      height: 1.8
    walker:
      x: =distance
      y: =side * pace * meets
      yaw: =-side * 1.5708
      speed: =pace
      round: true
      length: 0.3
      width: 0.3
      height: 1.5
      label: person
      hue: [0, 1]
      saturation: [0.2, 0.8]
      brightness: [0.3, 0.9]
legs:
  past: {speed: =cruise, goal: cross, x: =distance + 0.4}
