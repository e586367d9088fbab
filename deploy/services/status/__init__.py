"""How the site and its running desk are."""
