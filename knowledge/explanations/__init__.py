"""Answers to questions about the robot's conduct, made only of recorded reasons and the ontology's words."""
