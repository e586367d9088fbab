"""Appointments, from calendars and spreadsheets."""
