"""Models with int8 weights, which ONNX Runtime runs on a CPU."""
