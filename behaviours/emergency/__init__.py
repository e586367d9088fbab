"""Leaves that hear a report of an emergency, alert staff and advise the visitor."""
