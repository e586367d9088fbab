"""Whole runs: which branch ran when, what a set of them never reached, and how two differ."""
