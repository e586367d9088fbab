"""What was measured and what was decided: the only material of explanations."""
