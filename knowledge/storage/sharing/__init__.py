"""Keeping several desks' SQLite files alike through one PostgreSQL server.

A desk only ever reads and writes its own file, so it works the same without the server. Triggers note each change in
a journal. An exchange pushes the journal, and pulls every row that has changed on the server since the last one. The
server numbers changes in the order in which they reach it, so no desk's clock decides which of two is the later.
"""
