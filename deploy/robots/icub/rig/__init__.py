"""The stand-in's side of the network namespace. Like the bridge, it runs under conda's Python."""
