"""Switching to a version, and where an answer goes: a view, a table, a file or an export."""
