"""Exports for other libraries: an agent as an ONNX file, and a game as a PettingZoo environment."""
