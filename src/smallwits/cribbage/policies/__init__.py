"""What a policy is, and the policies that follow fixed rules."""
