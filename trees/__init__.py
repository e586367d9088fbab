"""The subtrees, their root, and the engine that ticks, records and replays them."""
