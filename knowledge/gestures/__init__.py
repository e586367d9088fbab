"""What gestures are, by their measured qualities, and when one is cause for alarm."""
