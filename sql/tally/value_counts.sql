{# How often each level occurs in each class. One GROUP BY counts several features at once, and
   its few groups are then rolled up for each of them. #}
{% from "tally/_rows.sql" import from_rows, total_weight %}
{% macro grouped(x, key) %}{{ sql.to_bytes(x) if rows.is_compressed and key.family == "text" else x }}{% endmacro %}
{% macro level(x, key) %}{{ sql.level(sql.from_bytes(x) if rows.is_compressed and key.family == "text" else x, key.family) }}{% endmacro %}
{% macro level_at(position) %}
        CASE feature_id
{% for id, lookup in lookups.items() %}
{% set key = lookup.keys[position] if position < lookup.keys | length else none %}
            WHEN {{ id }} THEN {{ level("key_" ~ keys.index(key), key) if key else "''" }}
{% endfor %}
        END
{%- endmacro %}
{% set paired = lookups.values() | map(attribute="keys") | map("length") | max > 1 %}
WITH nbsql_combinations AS (
    SELECT
{% for name, key in rows.keys.items() %}
        {{ grouped(sql.groupable(key.sql, key.family), key) }} AS {{ name }}_key,
{% endfor %}
{% for key in keys %}
        {{ grouped(key.sql, key) }} AS key_{{ loop.index0 }},
{% endfor %}
        COUNT(*) AS row_count,
        {{ total_weight(rows) }} AS weight
    {{ from_rows(rows) }}
    GROUP BY {{ range(1, keys | length + rows.keys | length + 1) | join(", ") }}
),
nbsql_by_feature AS (
    SELECT
        feature_id,
{{ level_at(0) }} AS level,
{{ level_at(1) if paired else "        " ~ sql.exact("''") }} AS second_level,
{% for name, key in rows.keys.items() %}
        {{ level(name ~ "_key", key) }} AS {{ name }},
{% endfor %}
        row_count,
        weight
    FROM nbsql_combinations
    CROSS JOIN {{ sql.rows(["feature_id"], lookups | batch(1)) }} AS features
)
SELECT
    feature_id, level, second_level, {{ rows.keys | join(", ") }},
    {{ sql.as_integer("SUM(row_count)") }} AS row_count,
    {{ sql.as_double("SUM(weight)") }} AS weight
FROM nbsql_by_feature
WHERE level IS NOT NULL AND second_level IS NOT NULL
GROUP BY feature_id, level, second_level, {{ rows.keys | join(", ") }}
