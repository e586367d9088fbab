"""Unlocks a door for a visitor who has checked in for an appointment, through a Shelly relay on the network."""
