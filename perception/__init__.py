"""Sensors in, percepts out. Knows nothing of robots or trees."""
