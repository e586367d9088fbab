"""One revision for each format. A released one never changes."""
