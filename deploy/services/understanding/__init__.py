"""The interpreter at a site: what it is told of the site, and the worker that runs it."""
