"""Visitors' badges: drawing them, and printing them through CUPS."""
