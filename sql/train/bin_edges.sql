{# The values at which the running weight reaches another 1/bins of the total. The last of them
   is the largest value. #}
{% from "tally/_rows.sql" import from_rows, total_weight %}
WITH nbsql_values AS (
    SELECT {{ sql.finite(number) }} AS x, {{ sql.as_double(total_weight(rows)) }} AS weight
    {{ from_rows(rows) }}
    GROUP BY 1
),
nbsql_running AS (
    SELECT
        x,
        weight,
        LAG(x) OVER (ORDER BY x ASC) AS previous,
        SUM(weight) OVER (ORDER BY x ASC ROWS UNBOUNDED PRECEDING) AS so_far,
        SUM(weight) OVER () / {{ bins }} AS bin_weight
    FROM nbsql_values
    WHERE x IS NOT NULL
)
SELECT x AS edge, previous
FROM nbsql_running
-- The 1e-9 keeps rounding from moving an edge that falls exactly on a value.
WHERE FLOOR(so_far / bin_weight + 1e-9) > FLOOR((so_far - weight) / bin_weight + 1e-9)
ORDER BY x ASC
