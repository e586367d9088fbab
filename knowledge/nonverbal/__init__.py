"""What a visitor wants, and what the robot shows: one POMDP for both (Lee and Breazeal)."""
