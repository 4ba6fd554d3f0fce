summary: Somebody walks straight at it. The robot must be at rest before they arrive.
group: avoid
needs: motion_sensor
draw: {pace: [0.4, 1.4], meets: [2.2, 2.6]}
scene:
  things:
    walker:
      x: =front + 0.15 + (pace + cruise) * meets
      y: [-0.1, 0.1]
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
  meet: {speed: =cruise, goal: yield, thing: walker, most: 0.05}
