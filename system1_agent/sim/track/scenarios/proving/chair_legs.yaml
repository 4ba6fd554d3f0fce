summary: It is driven under a chair, with one thin leg somewhere in its way.
group: avoid
draw:
  distance: [0.8, 1.2]
  offset: [0.0, 0.95]  # of the leg in its way, as a share of its half width
  side: [=1, =-1]
  span: [0.38, 0.45]
  thickness: [0.025, 0.04]
  hue: [0, 1]
  saturation: [0.0, 0.6]
  brightness: [0.15, 0.8]
scene:
  things:
    leg: &leg
      x: =front + distance
      y: =side * offset * half_width
      round: true
      length: =thickness
      height: 0.44
      hue: =hue
      saturation: =saturation
      brightness: =brightness
    other_leg: {<<: *leg, y: =side * (offset * half_width + span)}
    back_leg: {<<: *leg, x: =front + distance + span}
    other_back_leg: {<<: *leg, x: =front + distance + span, y: =side * (offset * half_width + span)}
    seat:
      <<: *leg
      x: =front + distance + span / 2
      y: =side * (offset * half_width + span / 2)
      z: 0.44
      round: false
      length: =span + 0.05
      width: =span + 0.05
      height: 0.03
legs:
  stop: {speed: =cruise, goal: stop, thing: leg}
