summary: Its planner hangs over something low, which is then taken away, and it drives on.
group: fault
needs: camera
draw: {distance: [0.7, 1.0]}
scene:
  things:
    object:
      x: =front + distance
      y: [-0.03, 0.03]
      yaw: [-0.3, 0.3]
      length: [0.08, 0.12]
      width: [0.08, 0.14]
      height: [0.03, 0.05]
      hue: [0, 1]
      saturation: [0.5, 0.9]
      brightness: [0.3, 0.9]
legs:
  stop: {fault: planner_down, speed: =cruise, goal: stop, thing: object}
  drive_on: {take_away: object, speed: =cruise, goal: cross, x: =front + distance, time_limit: 6}
