"""What Python users call: Database, Model and Result."""
