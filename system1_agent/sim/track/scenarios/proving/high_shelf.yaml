summary: It is driven under a shelf that clears it by 5 to 15 cm.
group: pass
needs: depth
draw: {distance: [0.8, 1.1], clearance: [0.05, 0.15]}
scene:
  things:
    shelf:
      x: =front + distance + 0.2
      z: =height + clearance
      yaw: [-0.3, 0.3]
      length: 0.4
      width: 1.2
      height: [0.02, 0.04]
      hue: [0, 1]
      saturation: [0.2, 0.8]
      brightness: [0.3, 0.9]
legs:
  through: {speed: =cruise, keep_line: true, goal: cross, x: =front + distance + 0.4}
