"""A model's folder: its manifest, and the ONNX model that it describes."""
