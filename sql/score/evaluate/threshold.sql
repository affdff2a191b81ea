{% from "score/evaluate/_figures.sql" import precision_recall_f1, share, total %}
{% set step_count = edges | length %},
nbsql_reached AS (
    SELECT class_id, {{ sql.bin("probability", edges) }} AS reached, SUM(n) AS row_count, SUM(n * positive) AS positives{{ and_per }}
    FROM nbsql_scored
    GROUP BY 1, 2{{ and_per }}
),
nbsql_cuts AS (
    SELECT
        class_id, step{{ and_per }},
        {{ total("CASE WHEN reached >= step THEN positives ELSE 0 END") }} AS hits,
        {{ total("CASE WHEN reached >= step THEN row_count ELSE 0 END") }} AS chosen,
        {{ total("positives") }} AS positives,
        {{ total("row_count - positives") }} AS negatives
    FROM nbsql_reached
    CROSS JOIN {{ sql.rows(["step"], range(step_count + 1) | batch(1)) }} AS steps
    GROUP BY class_id, step{{ and_per }}
)
SELECT
    {{ per_first }}{{ shown("c.label") }} AS class,
    {{ share("step", step_count) }} AS threshold,
    hits AS true_positives,
    chosen - hits AS false_positives,
    positives - hits AS false_negatives,
    negatives - (chosen - hits) AS true_negatives,
    {{ precision_recall_f1("hits", "chosen", "positives") }},
    {{ share("chosen - hits", "negatives") }} AS false_positive_rate
FROM nbsql_cuts AS r
JOIN nbsql_labels AS c ON c.class_id = r.class_id
{{ order_by(2) }}
