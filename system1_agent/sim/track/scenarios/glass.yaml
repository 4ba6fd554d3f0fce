summary: It is driven at a pane that no camera sees, and stops at its margin.
group: avoid
needs: sonar
draw: {distance: [0.8, 1.2]}
scene:
  things:
    pane:
      x: =front + distance
      y: [-0.2, 0.2]
      yaw: [-0.4, 0.4]
      length: 0.02
      width: 1.5
      height: 1.0
      material: glass
legs:
  stop: {speed: =cruise, goal: stop, thing: pane, least: =margin, most: =margin + 0.1}
