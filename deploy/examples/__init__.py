"""Extensions to use as they are, or to copy into a site's folder and change. See docs/extending.md."""
