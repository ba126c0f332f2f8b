"""The expert: it searches the pegging, and values everything by the score. See docs/expert.md."""
