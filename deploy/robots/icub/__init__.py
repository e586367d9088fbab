"""The icub driver and its stand-in."""
