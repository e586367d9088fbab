"""Asking after someone who has fallen."""
