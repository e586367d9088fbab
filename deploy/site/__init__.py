"""A site is a folder: its settings, its phrases and its memory."""
