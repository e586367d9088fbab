"""Learning models from recordings. Each subpackage is one `usher train` command."""
