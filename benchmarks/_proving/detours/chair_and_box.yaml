summary: The way winds between a box and the legs of chairs, which the driver passes closely.
time_limit: 30
start: {y: [-0.1, 0.1]}
scene:
  things:
    wall: {x: 1.5, y: 0.52, length: 4.0, width: 0.1, height: 0.5, material: rough}
    box: {x: 1.05, y: 0.27, length: 0.3, width: 0.4, height: 0.5, material: rough}
    leg_1: &leg {x: 0.85, y: -0.35, length: 0.06, height: 0.5, round: true}
    leg_2: {<<: *leg, x: 0.6, y: -0.73}
    leg_3: {<<: *leg, x: 1.55, y: -0.18}
    leg_4: {<<: *leg, x: 1.45, y: -0.63}
legs:
  through: {speed: =max_speed, goal: cross, x: 2.2}
