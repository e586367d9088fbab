"""The simulator: a MuJoCo lobby with a robot and mannequin visitors."""
