"""Each visitor's language, and a folder of text for each language that Usher ships."""
