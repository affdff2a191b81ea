{% from "score/evaluate/_figures.sql" import f1, surprise %}
{% set if_known = "" if has_probabilities else " + NULL" %}
{% set is_binary = classes | length == 2 %},
nbsql_ranks AS (
    SELECT
        r.*,
        -- Rows with one probability share the mean of their ranks.
{% if weighted %}
        2 * SUM(n) OVER rising - SUM(n) OVER (PARTITION BY class_id{{ and_per }}, probability) + 1 AS twice_rank
{% else %}
        RANK() OVER rising + COUNT(*) OVER rising AS twice_rank
{% endif %}
    FROM nbsql_scored AS r
    WINDOW rising AS (PARTITION BY class_id{{ and_per }} ORDER BY probability ASC)
),
nbsql_sums AS (
    SELECT
        class_id{{ and_per }}, unseen,
        SUM(n) AS row_count,
        SUM(n * positive) AS positives,
        SUM(n * chosen) AS chosen,
        SUM(n * positive * chosen) AS hits,
        SUM(n * positive * {{ sql.as_double("twice_rank") }}) / 2 AS ranks,
        SUM(n * CASE WHEN positive = 0 THEN 0 ELSE {{ surprise("probability") }} END) AS surprise,
        SUM(n * {{ sql.square("probability - positive") }}) AS squares
    FROM nbsql_ranks
    GROUP BY class_id{{ and_per }}, unseen
),
nbsql_by_class AS (
    SELECT
        class_id{{ and_per }},
{% for name in ["row_count", "positives", "chosen", "hits", "ranks", "surprise", "squares"] %}
        {{ sql.as_double("SUM(" ~ name ~ ")") }} AS {{ name }},
{% endfor %}
        COUNT(unseen) AS unseen_labels,
        SUM(CASE WHEN unseen IS NULL THEN 0 ELSE row_count END) AS unseen_rows,
        MAX(CASE WHEN unseen IS NULL THEN 0 ELSE row_count END) AS commonest_unseen
    FROM nbsql_sums
    GROUP BY class_id{{ and_per }}
)
SELECT
    {{ per_first }}{{ sql.as_integer("COALESCE(MAX(row_count), 0)") }} AS row_count,
    SUM(hits) / MAX(row_count) AS accuracy,
    {{ sql.greatest(["MAX(positives)", "MAX(commonest_unseen)"]) }} / MAX(row_count) AS baseline_accuracy,
    SUM(surprise - unseen_rows * LN({{ sql.as_double("1e-15") }})) / MAX(row_count){{ if_known }} AS log_loss,
    SUM(squares + unseen_rows) / MAX(row_count) / CASE WHEN COUNT(*) + SUM(unseen_labels) = 2 THEN 2 ELSE 1 END{{ if_known }} AS brier,
    SUM({{ f1("hits", "chosen", "positives") }}) / SUM(SIGN(chosen + positives) + unseen_labels) AS macro_f1,
    AVG(CASE
        WHEN positives > 0 AND positives < row_count{{ " AND class_id = 1" if is_binary }}
        THEN (ranks - positives * (positives + 1) / 2) / positives / (row_count - positives)
    END){{ if_known }} AS roc_auc
FROM nbsql_by_class
{{ "GROUP BY _per" if per }}
{{ order_by(0) }}
