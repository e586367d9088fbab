"""How things should be arranged: goals in a blocks world, learned through imitation games (Jansen and Belpaeme)."""
