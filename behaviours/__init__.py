"""The leaves of the tree, and the commands that they act through."""
