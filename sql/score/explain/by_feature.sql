{# A row for each source row and feature, and as number 0 one for the prior. #}
SELECT{{ sql.small(["w", "subject", "other"]) }}
    {{ carried }}
    w.number AS _number,
    w.feature AS _feature,
    CASE w.number
{% for value in values %}
        WHEN {{ loop.index }} THEN {{ value }}
{% endfor %}
        WHEN 0 THEN {{ sql.exact("NULL") }}
    END AS _value,
    CASE w.number{% for _ in values %} WHEN {{ loop.index }} THEN _evidence_{{ loop.index }}{% endfor %} WHEN 0 THEN subject.log_prior - other.log_prior END AS _evidence
FROM {{ previous }} AS r
LEFT JOIN nbsql_classes AS subject ON subject.class_id = r._subject
LEFT JOIN nbsql_classes AS other ON other.class_id = r._other
CROSS JOIN {{ sql.rows(["number", "feature"], names) }} AS w
