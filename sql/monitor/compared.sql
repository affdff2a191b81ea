{# What the checks need of the old (0) and the new (1) version's levels, by column and class. #}
{% from "monitor/_levels.sql" import levels_of %}
WITH nbsql_cells AS (
    SELECT side, column_id, level, label, SUM(row_count) AS row_count, SUM(weight) AS weight
    FROM (
{% for side, value_counts, places in parts %}
        SELECT {{ side }} AS side, column_id, {{ sql.join_key("level") }} AS level, label, row_count, weight FROM (
    {{ levels_of(value_counts, places) }}
        ) AS part
{{ "        UNION ALL" if not loop.last }}
{% endfor %}
    ) AS parts
    GROUP BY side, column_id, level, label
),
nbsql_levels AS (
    SELECT
        side, column_id, label, row_count, weight,
        SUM(row_count * (1 - side)) OVER by_level AS old_rows,
        SUM(row_count * side) OVER by_level AS new_rows,
        weight / CASE side WHEN 0 THEN SUM(weight * (1 - side)) OVER by_level ELSE SUM(weight * side) OVER by_level END AS share
    FROM nbsql_cells
    WINDOW by_level AS (PARTITION BY column_id, level)
)
{% set is_common = "old_rows >= " ~ common ~ " OR new_rows >= " ~ common %}
SELECT
    side, column_id, label,
    SUM(row_count) AS row_count,
    SUM(weight) AS weight,
    SUM(CASE WHEN old_rows = 0 THEN row_count ELSE 0 END) AS novel_rows,
    SUM(CASE WHEN old_rows = 1 THEN row_count ELSE 0 END) AS lone_rows,
    SUM(share) AS levels,
{% for name, x in {"rows": "row_count", "weight": "weight", "levels": "share", "agreement": "weight * share"}.items() %}
    SUM(CASE WHEN {{ is_common }} THEN {{ x }} ELSE 0 END) AS common_{{ name }}{{ "," if not loop.last }}
{% endfor %}
FROM nbsql_levels
GROUP BY side, column_id, label
