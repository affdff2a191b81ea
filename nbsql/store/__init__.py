"""The model tables and their versions."""
