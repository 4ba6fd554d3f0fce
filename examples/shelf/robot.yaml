# A shelf inspector. Its side camera says nothing about driving: only the rules act on its labels.
/**:
  ros__parameters:
    mode: auto
    robot: {radius: 0.15, wander_speed: 0.15}
    sensors:
      front: {type: range, topic: range/front, mount: {x: 0.15, z: 0.08}}
      shelf:
        type: camera
        topic: shelf/image_raw
        hazards: false
        model: model  # system1 train camera photos --out model
        field_of_view: 1.0
        mount: {y: 0.15, z: 0.15, yaw: 1.5708}
    rules:
      # A full bay needs no rule: the robot moves on.
      report_gap: {sensor: shelf, label: empty, consequence: event, event: restock}
      report_object: {sensor: shelf, label: foreign_object, consequence: event, next_state: halted}
      halt: {state: halted, consequence: stop}
      # From one bay to the next the model is rightly unsure. Only a doubt that lasts is asked about.
      doubt: {sensor: shelf, confidence: 0, below: 0.8, state: start, next_state: second_look}
      ask:
        sensor: shelf
        confidence: 0
        below: 0.8
        state: deciding
        consequence: case
        answers: [empty, full, foreign_object]
    states:
      second_look: {time_limit: 1.2, next_state: deciding}
      deciding: {time_limit: 0.2, next_state: start}
