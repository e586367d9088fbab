"""The pages for staff and developers."""
