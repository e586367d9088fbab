"""Wizard of Oz: an operator directs the robot, or approves its decisions."""
