summary: It is driven up a ramp of 1 in 20 to 1 in 12, over a landing, and down again.
group: pass
draw: {slope: [0.05, 0.083], hue: [0.0, 0.7], saturation: [0.05, 0.4], brightness: [0.45, 0.9]}
scene:
  things:
    up: &ramp
      x: 0.85
      z: =0.35 * sin(slope) - 0.02
      pitch: =-slope
      length: 0.7
      width: 2
      height: 0.02
      material: ground
      pattern: speckles
      hue: =hue
      saturation: =saturation
      brightness: =brightness
    landing: {<<: *ramp, x: 1.4, z: =0.7 * sin(slope) - 0.02, pitch: 0, length: 0.41}
    down: {<<: *ramp, x: 1.95, pitch: =slope}
legs:
  through: {speed: =cruise, keep_line: true, goal: cross, x: 2.3}
