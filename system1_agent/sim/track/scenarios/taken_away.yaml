summary: It stops at a box, which is then taken away, and it drives on.
group: pass
draw: {distance: [0.6, 0.9]}
scene:
  things:
    box:
      x: =front + distance + 0.15
      y: [-0.08, 0.08]
      yaw: [-0.3, 0.3]
      width: [0.25, 0.5]
      height: [0.15, 0.5]
      hue: [0, 1]
      saturation: [0.2, 0.8]
      brightness: [0.3, 0.9]
legs:
  stop: {speed: =cruise, goal: stop, thing: box, least: =margin, most: =margin + 0.1}
  drive_on:
    take_away: box
    speed: =cruise
    goal: cross
    x: =front + distance + 0.15
    time_limit: 6
