"""The site's one SQLite file, and what the robot keeps in it."""
