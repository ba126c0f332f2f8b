"""A folder for each way to teach an agent."""
