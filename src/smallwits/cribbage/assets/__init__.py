"""The expert's books. `rebuild what=cribbage_books` makes them again."""
