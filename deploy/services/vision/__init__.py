"""The cameras: people, gestures, things and codes."""
