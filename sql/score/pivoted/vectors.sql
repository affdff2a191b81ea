{# Each row's combination of levels in each pack, and d², d and 1 for each number that it has. #}
SELECT
    r.*,
{% for combination in combinations %}
    {{ combination }} AS _pack_{{ loop.index }},
{% endfor %}
{% if distances %}
{% from "score/terms/number.sql" import or_zero, presence %}
    [
{% for d in distances %}
        {{ or_zero(d) }} * {{ or_zero(d) }}, {{ or_zero(d) }}, {{ presence(d) }},
{% endfor %}
    ] AS _powers,
{% endif %}
FROM {{ previous }} AS r
{% for join in joins %}
{{ join }}
{% endfor %}
