{# One of a version's tables, as literal rows. #}
SELECT
{% for column, type in types.items() %}
        {{ sql[type](column) }} AS {{ column }},
{% endfor %}
        {{ version_id | literal }} AS version_id
    FROM {{ sql.rows(types | list, rows) }} AS listed
