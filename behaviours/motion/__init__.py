"""Leaves for gaze, for moving like a conversation partner, and for trials of that."""
