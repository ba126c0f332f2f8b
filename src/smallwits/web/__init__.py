"""The browser app: the only place that knows HTTP. The page holds no rule and no agent."""
