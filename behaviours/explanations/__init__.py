"""Leaves that answer questions about what the robot did."""
