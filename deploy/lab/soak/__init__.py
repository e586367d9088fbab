"""Long runs of the whole desk, with random visitors and faults, and the rules that must hold throughout."""
