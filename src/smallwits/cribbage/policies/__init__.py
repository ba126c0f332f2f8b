"""The `Policy` interface, and the policies that follow fixed rules."""
