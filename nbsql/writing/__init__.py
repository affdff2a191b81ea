"""Where an answer goes: a view, a table, a file, or the source's own rows."""
