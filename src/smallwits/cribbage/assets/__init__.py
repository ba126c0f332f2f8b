"""The expert's precomputed tables, called books. `rebuild what=cribbage_books` regenerates them."""
