summary: Somebody walks across its path, timed to run into a robot that does not yield.
group: avoid
needs: motion_sensor
draw:
  side: [=1, =-1]
  pace: [0.5, 1.4]
  angle: [1.2, 1.95]
  meets: [2.6, 3.2]  # s from the start
  distance: =cruise * (meets - 0.1 - cruise / 2)
scene:
  things:
    walker:
      x: =distance - pace * meets * cos(angle)
      y: =side * pace * meets * sin(angle)
      yaw: =-side * angle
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
