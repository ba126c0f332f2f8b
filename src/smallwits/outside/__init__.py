"""Runs agents that users bring: functions, other libraries' agents, ONNX files and programs."""
