summary: It is driven over a bevelled threshold, 6 to 9 mm high.
# The simulated chassis has no suspension, and runs aground on anything higher.
group: pass
needs: depth
draw: {distance: [0.8, 1.1], rise: [0.006, 0.009], hue: [0, 1], brightness: [0.3, 0.9]}
scene:
  things:
    up: &bevel
      x: =distance
      z: =rise / 2 - 0.02
      pitch: =-rise / 0.05
      length: 0.05
      width: 2
      height: 0.02
      material: ground
      hue: =hue
      saturation: 0.5
      brightness: =brightness
    top: {<<: *bevel, x: =distance + 0.05, z: =rise - 0.02, pitch: 0}
    down: {<<: *bevel, x: =distance + 0.1, pitch: =rise / 0.05}
legs:
  through: {speed: =cruise, keep_line: true, goal: cross, x: =distance + 0.5}
