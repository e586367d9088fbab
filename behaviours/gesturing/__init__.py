"""Leaves for gesturing."""
