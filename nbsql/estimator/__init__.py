"""The parts behind nbsql.sklearn."""
