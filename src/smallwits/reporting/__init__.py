"""From a folder of runs to a table and plots."""
