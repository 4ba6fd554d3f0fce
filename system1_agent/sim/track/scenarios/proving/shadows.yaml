summary: It is driven through the hard shadows of a table and a beam overhead.
group: pass
draw: {bearing: [-3.14, 3.14], distance: [0.6, 0.9]}
scene:
  shadows: true
  light: [0.7, 1.3]
  light_bearing: =bearing
  things:
    # The lamp shines 0.6 m sideways for each metre down.
    beam:
      x: =distance - 0.6 * cos(bearing)
      y: =-0.6 * sin(bearing)
      z: 1.0
      yaw: [-0.7, 0.7]
      length: [0.05, 0.2]
      width: 3
      height: 0.02
    table:
      x: =distance + 0.55 - 0.6 * cos(bearing)
      y: =0.1 - 0.6 * sin(bearing)
      z: 1.0
      yaw: [-0.7, 0.7]
      length: [0.3, 0.5]
      width: [0.4, 0.9]
      height: 0.02
legs:
  through: {speed: =cruise, keep_line: true, goal: cross, x: 1.5}
