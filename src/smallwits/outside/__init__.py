"""Agents from outside: functions, other libraries' agents, ONNX files and programs."""
