{# Figures that two batches share only if they have the same rows, in whatever order. #}
SELECT COUNT(*), SUM(row_hash % 2147483647), SUM(row_hash % 2147483629)
FROM (SELECT {{ sql.row_hash(keys) }} AS row_hash FROM {{ source }} AS r) AS hashed
