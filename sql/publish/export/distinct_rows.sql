{# One row for each combination of the values that are scored. #}
(
    SELECT * FROM (
        SELECT r.*, ROW_NUMBER() OVER (PARTITION BY nbsql_fingerprint ORDER BY nbsql_fingerprint ASC) AS nbsql_repeat
        FROM (
            SELECT {% for column in columns %}r.{{ column.name | quote }}, {% endfor %}{{ fingerprint }} AS nbsql_fingerprint
            FROM {{ table }} AS r
        ) AS r
    ) AS r
    WHERE nbsql_repeat = 1
)
