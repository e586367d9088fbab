"""A tree, or one part of it, as text or as a figure."""
