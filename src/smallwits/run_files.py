"""The names of the files in a run's folder. It loads without PyTorch, as a sweep's parent must."""

CHECKPOINT, CONFIG, RESULT = "checkpoint.pt", "config.yaml", "result.json"
EVENTS = "events.out.tfevents.*"
FAILURE_NOTE = "failed.txt"
"""Where a job of a sweep leaves its error."""
