{# The sums of moments.sql again, with each number measured from its own class's mean. #}
{% from "tally/_sums.sql" import sums %}
SELECT
    {{ rows.keys | join(", ") }},
{% for number in numbers %}
{% set x = "x" ~ loop.index %}
    {{ sums(x, rows.weight, sql.square(x)) }}{{ "," if not loop.last }}
{% endfor %}
FROM (
    SELECT
{% for number in numbers %}
        {{ sql.finite(number) }} - centres.x{{ loop.index }}_centre AS x{{ loop.index }},
{% endfor %}
        {{ rows.weight or 1 }} AS weight,
        centres.{{ rows.keys | join(", centres.") }}
    FROM {{ rows.source }} AS r
    JOIN {{ centres }} AS centres ON {% for name, key in rows.keys.items() %}centres.{{ name }} = {{ dialect.level(key) }}{{ " AND " if not loop.last }}{% endfor %}

{% if rows.conditions %}
    WHERE {{ rows.conditions | join(" AND ") }}
{% endif %}
) AS centred
GROUP BY {{ rows.keys | join(", ") }}
