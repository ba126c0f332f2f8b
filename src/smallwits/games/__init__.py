"""The built-in board games. Each has a folder with its rules and its `GameSpec`."""
