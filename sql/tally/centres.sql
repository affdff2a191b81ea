{# Each class's range and mean, for numbers that one scan could not measure precisely. #}
{% from "tally/_rows.sql" import from_rows %}
SELECT
    {{ rows.keys | join(", ") }},
{% for number in numbers %}
{% set x = "x" ~ loop.index %}
    MIN({{ x }}) AS {{ x }}_low,
    MAX({{ x }}) AS {{ x }}_high,
    SUM(CASE WHEN ABS({{ x }}) < {{ largest | literal }} THEN weight * {{ x }} END)
        / SUM(CASE WHEN {{ x }} IS NOT NULL THEN weight END) AS {{ x }}_centre{{ "," if not loop.last }}
{% endfor %}
FROM (
    SELECT
{% for number in numbers %}
        {{ sql.finite(number) }} AS x{{ loop.index }},
{% endfor %}
        {{ rows.weight or 1 }} AS weight,
        {% for name, key in rows.keys.items() %}{{ dialect.level(key) }} AS {{ name }}{{ ", " if not loop.last }}{% endfor %}

    {{ from_rows(rows) }}
) AS numbers
GROUP BY {{ rows.keys | join(", ") }}
