"""Panels that place themselves: each `Panel` subclass with a `title` in a module here becomes a tab or a card."""
