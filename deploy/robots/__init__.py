"""The robots behind the robot port: one pilot, and a driver for each kind."""
