"""What every leaf is made of: conditions that record their facts, and actions that hold a command."""
