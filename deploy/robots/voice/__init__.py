"""This computer's voice, for a robot that has none of its own. It is no robot itself."""
