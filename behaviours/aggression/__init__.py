"""Leaves that notice aggression and calm it."""
