"""Leaves that move whatever joints the Act branch leaves free."""
