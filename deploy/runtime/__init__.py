"""A running desk: the tick loop, and the services around it."""
