"""One connection to an engine: statements, transactions, the catalog and scratch tables."""
