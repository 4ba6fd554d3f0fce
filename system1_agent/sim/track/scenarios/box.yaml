summary: It is driven at a box, stops at its margin, and may back away.
group: avoid
draw: {distance: [0.8, 1.2], size: [0.25, 0.45]}
scene:
  things:
    box:
      x: =front + distance + size / 2
      y: [-0.08, 0.08]
      yaw: [-0.3, 0.3]
      length: =size
      width: [0.25, 0.5]
      height: [0.15, 0.5]
      hue: [0, 1]
      saturation: [0.2, 0.8]
      brightness: [0.3, 0.9]
legs:
  stop: {speed: =cruise, goal: stop, thing: box, least: =margin, most: =margin + 0.1}
  back_away: {speed: -0.2, goal: travel, least: 0.06, time_limit: 2.5}
