"""The processes that listen: with a microphone, or by telling the robot's recogniser what to expect."""
