"""Recognising gestures in skeletons, and measuring how they were made."""
