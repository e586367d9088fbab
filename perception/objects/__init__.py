"""Things on the desk and the hands over it, found by colour."""
