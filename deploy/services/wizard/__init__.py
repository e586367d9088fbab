"""Who may direct the robot, and which decisions they may hold."""
