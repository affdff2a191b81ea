{# A version's parameters as CTEs of literal rows, each with its comma. #}
{% for name, (types, rows) in tables.items() if rows %}
{{ name }} AS (
    SELECT
{% for column, type in types.items() %}
        {{ sql[type](column) }} AS {{ column }},
{% endfor %}
        {{ version_id | literal }} AS version_id
    FROM {{ sql.rows(types | list, rows) }} AS listed
),
{% endfor %}
