{# Four figures for each column, from the first rows alone. #}
{% from "tally/_rows.sql" import from_rows %}
SELECT
{% for value in values %}
{% set x = "x" ~ loop.index %}
    COUNT({{ x }}),
    {{ sql.rough_count_distinct(x) }},
{% set size = x if value.family.is_numeric else sql.byte_length(x) if value.family == "text" else "0" %}
    MIN({{ size }}), MAX({{ size }}){{ "," if not loop.last }}
{% endfor %}
FROM (
    SELECT
{% for value in values %}
{% if value.family.is_numeric %}
        {{ sql.finite(sql.number(value.sql, value.family)) }} AS x{{ loop.index }}{{ "," if not loop.last }}
{% else %}
        {{ sql.groupable(value.sql, value.family) }} AS x{{ loop.index }}{{ "," if not loop.last }}
{% endif %}
{% endfor %}
    {{ from_rows(rows) }}
    LIMIT {{ size }}
) AS first_rows
