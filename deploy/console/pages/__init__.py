"""The desk, the debugger and the gallery."""
