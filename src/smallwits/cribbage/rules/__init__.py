"""Cards, scoring and the compiled engine, for one game or for many in step."""
