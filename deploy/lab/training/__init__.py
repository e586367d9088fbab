"""Learning models from recordings."""
