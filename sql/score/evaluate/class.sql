{% from "score/evaluate/_figures.sql" import precision_recall_f1, total %},
nbsql_by_class AS (
    SELECT
        CASE side WHEN 1 THEN actual ELSE predicted END AS label,
        {{ total("CASE WHEN side = 1 AND actual = predicted THEN row_count ELSE 0 END") }} AS hits,
        {{ total("CASE side WHEN 1 THEN row_count ELSE 0 END") }} AS support,
        {{ total("CASE side WHEN 2 THEN row_count ELSE 0 END") }} AS chosen{{ and_per }}
    FROM nbsql_outcomes
    CROSS JOIN {{ sql.rows(["side"], [[1], [2]]) }} AS sides
    GROUP BY 1{{ and_per }}
)
SELECT
    {{ per_first }}{{ shown("label") }} AS class,
    {{ precision_recall_f1("hits", "chosen", "support") }},
    support
FROM nbsql_by_class
{{ order_by(1) }}
