"""Leaves that bring percepts from the inbox to the blackboard."""
