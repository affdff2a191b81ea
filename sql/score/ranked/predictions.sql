{# Each source row beside its best classes. #}
SELECT {% for name in columns %}{{ row }}.{{ name }}, {% endfor %}best.*
FROM {{ previous }} AS {{ row }}
CROSS JOIN LATERAL (
{{ best }}
) AS best
