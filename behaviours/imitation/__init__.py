"""Leaves that learn arrangements in imitation games, and finish those that people leave half done."""
