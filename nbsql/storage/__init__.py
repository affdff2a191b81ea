"""The model tables: writing a version, reading it, and switching to it."""
