"""What `usher export` and `usher report` make of experiments, trials and recordings."""
