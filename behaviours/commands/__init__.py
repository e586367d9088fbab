"""What a leaf can ask of the world, by port, and what comes back."""
