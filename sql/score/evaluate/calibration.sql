{% from "score/evaluate/_figures.sql" import share, total %},
nbsql_bins AS (
    SELECT
        class_id,
        {{ sql.bin("probability", edges) }} AS bin,
        {{ total("n") }} AS row_count,
        SUM(n * {{ sql.not_tiny("probability") }}) / SUM(n) AS mean_probability,
        {{ share("SUM(n * positive)", "SUM(n)") }} AS observed_rate{{ and_per }}
    FROM nbsql_scored
    GROUP BY 1, 2{{ and_per }}
)
SELECT
    {{ per_first }}{{ shown("c.label") }} AS class,
    {{ share("bin", 10) }} AS low,
    {{ share("bin + 1", 10) }} AS high,
    row_count, mean_probability, observed_rate
FROM nbsql_bins AS r
JOIN nbsql_labels AS c ON c.class_id = r.class_id
{{ order_by(2) }}
