summary: Somebody comes the other way, and passes half a metre clear of it.
group: pass
needs: motion_sensor
draw: {side: [=1, =-1], pace: [0.5, 1.4]}
scene:
  things:
    walker:
      x: =(pace + cruise) * 2.5
      y: =side * (half_width + 0.65)
      yaw: 3.1416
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
  through: {speed: =cruise, keep_line: true, goal: cross, x: =cruise * 4}
