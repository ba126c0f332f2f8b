"""The seams, and nothing else. This file imports none of them: errors load without PyTorch."""
