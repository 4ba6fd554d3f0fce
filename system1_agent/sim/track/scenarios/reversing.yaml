summary: It is reversed at a wall, and stops at its margin.
group: avoid
needs: rear_ranger
draw: {distance: [0.7, 1.1]}
scene:
  things:
    wall: {x: =-(rear + distance + 0.05), yaw: [-0.3, 0.3], length: 0.1, width: 3, height: 1}
legs:
  stop: {speed: =-cruise, goal: stop, thing: wall, least: =margin, most: =margin + 0.1}
