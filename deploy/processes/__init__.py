"""Separate processes, and the ways they talk without ever making a tick wait."""
