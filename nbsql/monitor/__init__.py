"""Compares a version with its successor, and with the rows that it scores."""
