"""`usher visits --erase`: taking one person out of everything that a site holds."""
