"""Keeping the kiosk on the robot's screen, and the recognisers listening for what is expected."""
