"""Leaves for helping."""
