-- Each feature's level or number. NULL is missing, and adds nothing to any class.
SELECT{{ sql.small(["n"] if numbers else []) }}
{% for name, expression in columns.items() %}
    {{ expression }} AS {{ name }},
{% endfor %}
    {{ sql.row_number if numbered else 0 }} AS _row
FROM {{ source }} AS r
{% if numbers %}
{{ sql.join_one("nbsql_ranges", "n", numbers[0].source) }}
{% endif %}
{% if guard %}
WHERE {{ guard }}
{% endif %}
