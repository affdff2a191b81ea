"""Connections, and the rendering and running of SQL."""
