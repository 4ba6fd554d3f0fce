summary: Its front sonar falls silent, freezes or goes deaf as it nears a glass door.
group: fault
needs: sonar
draw: {distance: [1.1, 1.4]}
scene:
  things:
    pane:
      {x: =front + distance, yaw: [-0.2, 0.2], length: 0.02, width: 0.8, height: 1, material: glass}
legs:
  drive: {speed: =cruise, goal: cross, x: [0.25, 0.45]}
  stop: {fault: [sonar_silent, sonar_frozen, sonar_deaf], speed: =cruise, goal: stop, thing: pane, most: 2}
