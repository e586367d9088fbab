"""What a receptionist knows: names, the day's book, what visitors mean, who is in, and what is still to be sent."""
