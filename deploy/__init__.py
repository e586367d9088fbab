"""The ways to run Usher: command line, sites, robots, console, scenarios and studies."""
