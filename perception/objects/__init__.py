"""Things on the desk and the hands over it."""
