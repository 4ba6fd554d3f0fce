# Steers a wall follower by a model of its 24 sonars. Make the model first, beside this file:
#   system1 train features ring24.csv --out examples/ring_model
/**:
  ros__parameters:
    mode: assist
    sensors:
      # A model's labels reach the wheels only through rules, and this sonar still has its say.
      front: {type: range, topic: range/front, mount: {x: 0.3, z: 0.2}}
      ring:
        type: features
        model: ring_model
        topic: sonars   # a std_msgs/Float32MultiArray
        features:
          S1: {field: "data[0]"}
          S2: {field: "data[1]"}
          S3: {field: "data[2]"}
          S4: {field: "data[3]"}
          S5: {field: "data[4]"}
          S6: {field: "data[5]"}
          S7: {field: "data[6]"}
          S8: {field: "data[7]"}
          S9: {field: "data[8]"}
          S10: {field: "data[9]"}
          S11: {field: "data[10]"}
          S12: {field: "data[11]"}
          S13: {field: "data[12]"}
          S14: {field: "data[13]"}
          S15: {field: "data[14]"}
          S16: {field: "data[15]"}
          S17: {field: "data[16]"}
          S18: {field: "data[17]"}
          S19: {field: "data[18]"}
          S20: {field: "data[19]"}
          S21: {field: "data[20]"}
          S22: {field: "data[21]"}
          S23: {field: "data[22]"}
          S24: {field: "data[23]"}
    rules:
      corner: {sensor: ring, label: Sharp-Right-Turn, consequence: skills, skills: [turn_right]}
      wall_lost: {sensor: ring, label: Slight-Left-Turn, consequence: skills, skills: [turn_left]}
      wall_near: {sensor: ring, label: Slight-Right-Turn, consequence: cap, speed: 0.1}
