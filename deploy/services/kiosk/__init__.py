"""The page that visitors touch."""
