"""What a visitor means: a sentence model, the light parts that are learned on it, and the interpreter."""
