"""The training loop that all learners share, and the files that it writes to a run's folder."""
