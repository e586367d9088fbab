"""Long runs of the whole desk, with random visitors and faults, and the invariants that must hold throughout."""
