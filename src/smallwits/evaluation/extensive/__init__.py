"""Audits, matches and analysis in games with chance, hidden information or real pay-offs."""
