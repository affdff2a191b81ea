{% from "score/evaluate/_figures.sql" import total %}
{# As with NTILE, each decile has `tenth` rows, and the first `spare` of them have one more. #}
{% macro end_of(decile) %}(({{ decile }}) * tenth + CASE WHEN {{ decile }} < spare THEN {{ decile }} ELSE spare END){% endmacro %}
{% macro decile_of(place) -%}
CEIL(CASE WHEN {{ place }} <= spare * (tenth + 1) THEN ({{ place }}) / (tenth + 1) ELSE ({{ place }} - spare) / tenth END)
{%- endmacro %},
-- Rows with one probability share their positives, so their order cannot matter.
nbsql_ties AS (
    SELECT
        class_id{{ and_per }}, probability,
        {{ sql.as_double("SUM(n)") }} AS n,
        {{ sql.as_double("SUM(n * positive)") }} AS positives,
        SUM(SUM(n)) OVER (PARTITION BY class_id{{ and_per }} ORDER BY probability DESC ROWS UNBOUNDED PRECEDING) AS last_place,
        SUM(SUM(n)) OVER (PARTITION BY class_id{{ and_per }}) AS all_rows
    FROM nbsql_scored
    GROUP BY class_id{{ and_per }}, probability
),
-- Each run lies within one decile, or else is one tie that reaches over several.
nbsql_runs AS (
    SELECT
        class_id{{ and_per }}, MIN(probability) AS probability, SUM(n) AS n, SUM(positives) AS positives,
        MAX(last_place) AS last_place, MAX(tenth) AS tenth, MAX(spare) AS spare
    FROM (
        SELECT t.*, FLOOR({{ sql.as_double("all_rows") }} / 10) + 0e0 AS tenth, all_rows % 10 AS spare FROM nbsql_ties AS t
    ) AS t
    GROUP BY class_id{{ and_per }}, {{ decile_of("last_place - n + 1") }}, {{ decile_of("last_place") }}
),
nbsql_deciles AS (
    SELECT class_id{{ and_per }}, decile, {{ total("inside") }} AS row_count, SUM(positives * inside / n) AS positives, MIN(probability) AS min_probability
    FROM (
        SELECT
            class_id{{ and_per }}, decile, probability, n, positives,
            -{{ sql.greatest(["-last_place", "-" ~ end_of("decile")]) }} - {{ sql.greatest(["last_place - n", end_of("decile - 1")]) }} AS inside
        FROM nbsql_runs
        CROSS JOIN {{ sql.rows(["decile"], range(1, 11) | batch(1)) }} AS deciles
    ) AS r
    WHERE inside > 0
    GROUP BY class_id{{ and_per }}, decile
),
nbsql_running AS (
    SELECT
        r.*,
        SUM(row_count) OVER so_far AS rows_so_far,
        SUM(positives) OVER so_far AS positives_so_far,
        SUM(row_count) OVER whole AS all_rows,
        NULLIF(SUM(positives) OVER whole, 0) AS all_positives
    FROM nbsql_deciles AS r
    WINDOW so_far AS (PARTITION BY class_id{{ and_per }} ORDER BY decile ASC), whole AS (PARTITION BY class_id{{ and_per }})
)
SELECT
    {{ per_first }}{{ shown("c.label") }} AS class,
    {{ sql.as_integer("decile") }} AS decile, row_count, positives, min_probability,
    positives / all_positives * all_rows / row_count AS lift,
    positives_so_far / all_positives * all_rows / rows_so_far AS cumulative_lift,
    positives_so_far / all_positives AS gain
FROM nbsql_running AS r
JOIN nbsql_labels AS c ON c.class_id = r.class_id
{{ order_by(2) }}
