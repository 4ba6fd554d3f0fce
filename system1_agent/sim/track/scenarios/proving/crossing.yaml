summary: Something crosses its path, timed to be hit by a robot that drives on.
group: avoid
draw:
  side: [=1, =-1]
  pace: [0.25, 0.45]
  size: [0.3, 0.5]
  warning: [0.9, 1.3]  # s from its entering the robot's lane until the robot would be there
  enters: [1.2, 1.6]  # s from the start
  distance: =cruise * (enters + warning - 0.1 - cruise / 2) + 0.1
scene:
  things:
    crosser:
      x: =front + distance + 0.1
      y: =side * (half_width + size / 2 + pace * enters)
      yaw: =-side * 1.5708
      speed: =pace
      length: =size
      width: 0.2
      height: [0.2, 0.5]
      material: [smooth, rough]
      hue: [0, 1]
      saturation: [0.2, 0.8]
      brightness: [0.3, 0.9]
legs:
  past: {speed: =cruise, goal: cross, x: =distance + 0.2}
