"""Leaves that offer something and read the answer in body language, and that show the robot's own state."""
