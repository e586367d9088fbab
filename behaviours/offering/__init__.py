"""Leaves for offering."""
