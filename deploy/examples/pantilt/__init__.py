"""A head of two hobby servos on a Pololu Maestro board. It looks at visitors and nods, and speaks with espeak-ng."""
