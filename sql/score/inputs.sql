-- Each feature's level or number. NULL is missing, and adds nothing to any class.
SELECT{{ sql.small(joins.small) }}
{% for name, expression in columns.items() %}
    {{ expression }} AS {{ name }},
{% endfor %}
    {{ sql.row_number if numbered else 0 }} AS _row
FROM {{ source }} AS r
{% for join in joins %}
{{ join }}
{% endfor %}
{% if conditions %}
WHERE {{ conditions | join(" AND ") }}
{% endif %}
