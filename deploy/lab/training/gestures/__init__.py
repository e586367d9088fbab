"""Training the gesture recogniser: recordings, generated motion, augmentation and the optimiser."""
