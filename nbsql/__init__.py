"""Naive Bayes classification that runs inside your database."""
