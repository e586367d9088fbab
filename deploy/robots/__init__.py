"""The robots behind the robot port: one controller, and a driver for each kind."""
