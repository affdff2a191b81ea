{# Each row's combination of levels in each pack, and d², d and 1 for each number that it has. #}
SELECT
    r.*,
{% for combination in combinations %}
    {{ combination }} AS _pack_{{ loop.index }},
{% endfor %}
{% if distances %}
    [
{% for d in distances %}
        COALESCE({{ d }}, 0) * COALESCE({{ d }}, 0), COALESCE({{ d }}, 0), CAST({{ d }} IS NOT NULL AS DOUBLE),
{% endfor %}
    ] AS _powers,
{% endif %}
FROM {{ previous }} AS r
{% for join in joins %}
{{ join }}
{% endfor %}
