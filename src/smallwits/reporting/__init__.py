"""The `report` command's work: reads a folder of runs, and makes tables, comparisons and plots."""
