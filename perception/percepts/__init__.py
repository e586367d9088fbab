"""The value types that perception hands to everything above it."""
