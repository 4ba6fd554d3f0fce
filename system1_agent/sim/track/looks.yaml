# The light and the floor of every scenario, unless it says otherwise.
scene:
  light: [0.4, 1.0]
  light_bearing: [-3.14, 3.14]
  floor:
    pattern: [plain, planks, tiles, speckles]
    hue: [0.0, 0.7]
    saturation: [0.05, 0.4]
    brightness: [0.45, 0.9]
