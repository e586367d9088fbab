"""The pages for staff and developers."""

PORT = 8470
