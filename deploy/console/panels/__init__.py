"""Panels that place themselves: each `Panel` subclass in a module here becomes a tab or a card."""
