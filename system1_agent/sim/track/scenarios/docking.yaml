summary: Under the override it touches its dock and backs off. Without, it stops at its margin again.
group: unscored
draw: {distance: [0.25, 0.35], speed: [0.15, 0.3]}
scene:
  things:
    dock:
      x: =front + distance + 0.08
      y: [-0.03, 0.03]
      yaw: [-0.1, 0.1]
      length: 0.16
      width: 0.3
      height: 0.2
      hue: [0, 1]
      saturation: [0.0, 0.5]
      brightness: [0.1, 0.4]
legs:
  dock: {speed: =speed, override: true, goal: touch, thing: dock}
  undock: {speed: =-speed, override: true, goal: travel, least: 0.3}
  guarded_again: {speed: =speed, goal: stop, thing: dock, least: =margin, most: =margin + 0.1}
