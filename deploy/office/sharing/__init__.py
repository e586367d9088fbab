"""Several entrances: a desk's link to the server that they share, and moving a site to it and back."""
