"""What the robot knows, learns and can account for. No py_trees here."""
