"""Leaves for imitating."""
