"""The process that listens, through the PC's microphone or the robot's."""
