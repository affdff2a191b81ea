{# The files that a glob names, in the order in which DuckDB reads them. #}
SELECT file FROM glob({{ pattern | literal }})
