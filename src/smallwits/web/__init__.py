"""The browser app. Game rules and agents run in Python, and the page only draws their replies."""
