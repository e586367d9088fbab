"""The pepper driver and its stand-in."""
