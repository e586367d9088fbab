"""The back office: the files, visits and messages behind the desk."""
