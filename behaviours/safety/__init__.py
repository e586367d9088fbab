"""Leaves that stop or rest the robot, and report on its health."""
