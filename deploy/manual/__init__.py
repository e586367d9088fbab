"""The manual as a searchable site. `pages` and `CHANGELOG.md` are links to the project's own, so a wheel holds them."""
