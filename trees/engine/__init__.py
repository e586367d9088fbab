"""Ticks, records, replays and draws a tree."""
