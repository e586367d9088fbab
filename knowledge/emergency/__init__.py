"""Telling a report of an emergency from other talk."""
