"""Body language, each cue measured against that person's own neutral."""
