{# A row if a stored text differs from its `new` spelling. Without one, if it holds a fraction. #}
SELECT 1
FROM {{ table }}
WHERE {{ old ~ " <> " ~ new if new else old ~ " LIKE '%.%'" }}
{% for column, value in where.items() %}
    AND {{ column }} = {{ value | literal }}
{% endfor %}
LIMIT 1
