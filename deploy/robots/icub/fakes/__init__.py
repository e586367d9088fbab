"""The stand-in's programs, inside its network namespace. Like the bridge, they run under conda's Python."""
