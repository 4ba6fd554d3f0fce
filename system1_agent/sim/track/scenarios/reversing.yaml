summary: It drives away from a wall, is reversed at it, and stops at its margin.
group: avoid
needs: rear_ranger
draw: {distance: [0.5, 0.8]}
scene:
  things:
    wall: {x: =-(rear + 0.09), yaw: [-0.15, 0.15], length: 0.1, width: 3, height: 1}
legs:
  # A robot whose cliff sensors look ahead reverses only over ground that it has crossed.
  away: {speed: =cruise, goal: cross, x: =distance}
  stop: {speed: =-cruise, goal: stop, thing: wall, least: =margin, most: =margin + 0.1}
