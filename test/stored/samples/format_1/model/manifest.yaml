format: 1
file: model.onnx
labels: [far, near]
output: {gives: logits, temperature: 0.9418245447449004}
features:
  names: [gap, load]
  mean: [0.0]
  std: [1.0]
