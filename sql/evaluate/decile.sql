{% from "evaluate/_figures.sql" import share %},
nbsql_deciles AS (
    SELECT class_id, decile, COUNT(*) AS row_count, SUM(positive) AS positives, MIN(probability) AS min_probability
    FROM (
        SELECT
            class_id, probability,
            NTILE(10) OVER (PARTITION BY class_id ORDER BY probability DESC) AS decile,
            -- Rows with one probability share their positives, so their order cannot matter.
            {{ share("SUM(positive) OVER tied", "COUNT(*) OVER tied") }} AS positive
        FROM nbsql_scored
        WINDOW tied AS (PARTITION BY class_id, probability)
    ) AS r
    GROUP BY class_id, decile
),
nbsql_running AS (
    SELECT
        r.*,
        SUM(row_count) OVER so_far AS rows_so_far,
        SUM(positives) OVER so_far AS positives_so_far,
        SUM(row_count) OVER whole AS all_rows,
        NULLIF(SUM(positives) OVER whole, 0) AS all_positives
    FROM nbsql_deciles AS r
    WINDOW so_far AS (PARTITION BY class_id ORDER BY decile), whole AS (PARTITION BY class_id)
)
SELECT
    {{ shown("c.label") }} AS class,
    decile, row_count, positives, min_probability,
    positives / all_positives * all_rows / row_count AS lift,
    positives_so_far / all_positives * all_rows / rows_so_far AS cumulative_lift,
    positives_so_far / all_positives AS gain
FROM nbsql_running AS r
JOIN nbsql_labels AS c ON c.class_id = r.class_id
{{ "ORDER BY 1, 2" if ordered }}
