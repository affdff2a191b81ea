{# How many rows each class has, and how much they weigh. #}
{% from "tally/_rows.sql" import from_rows, key_texts, key_values %}
SELECT
    {{ key_texts(rows) }},
    all_rows, row_count, weight, bad_weights
FROM (
    SELECT
        {{ key_values(rows) }},
        COUNT(*) AS all_rows,
{% if rows.weight %}
{% set weight = sql.finite(rows.weight) %}
        COUNT(CASE WHEN {{ weight }} > 0 THEN 1 END) AS row_count,
        SUM({{ weight }}) AS weight,
        COUNT(CASE WHEN {{ weight }} >= 0 THEN NULL ELSE 1 END) AS bad_weights
{% else %}
        COUNT(*) AS row_count,
        COUNT(*) AS weight,
        0 AS bad_weights
{% endif %}
    {{ from_rows(rows) }}
    GROUP BY {{ range(1, rows.keys | length + 1) | join(", ") }}
{% if limit %}
    LIMIT {{ limit }}
{% endif %}
) AS classes
