"""Learning conversational motion from recordings of pairs."""
