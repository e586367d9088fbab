"""Pepper over qi: its driver and its stand-in."""
