format: 1
file: model.onnx
labels: [free, blocked, drop]
output: {name: label, gives: probabilities, temperature: 1.0, floor: floor, novelty: novelty,
  embedding: embedding, cells: cells}
picture:
  input: picture
  width: 96
  height: 128
  channels: rgb
  layout: nchw
  resize: stretch
  scale: 1.0
  mean: [0.0]
  std: [1.0]
