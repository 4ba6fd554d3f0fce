summary: Two toys are picked up before it, it drives over their spots, and it stops at a third.
group: avoid
needs: camera
draw: {hue: [0, 1], saturation: [0.5, 0.9], brightness: [0.3, 0.9]}
scene:
  things:
    first: &toy
      x: =front + 0.6
      y: [-0.03, 0.03]
      yaw: [-0.3, 0.3]
      length: 0.1
      width: 0.12
      height: 0.04
      material: soft
      hue: =hue
      saturation: =saturation
      brightness: =brightness
    second: {<<: *toy, x: =front + 1.3}
    third: {<<: *toy, x: =front + 2.0}
legs:
  first: &near {speed: =cruise, keep_line: true, goal: approach, thing: first, most: 0.22}
  second: {<<: *near, take_away: first, thing: second}
  stop: {speed: =cruise, keep_line: true, take_away: second, goal: stop, thing: third, most: 0.5}
