{# The columns that the user sees. #}
SELECT{{ sql.small(["classes", "other"]) }}
{% for name, expression in columns %}
    {{ expression }} AS {{ name | quote }}{{ "," if not loop.last }}
{% endfor %}
FROM {{ previous }} AS r
LEFT JOIN nbsql_classes AS classes ON classes.class_id = r._class
LEFT JOIN nbsql_classes AS other ON other.class_id = r._other AND r._other <> r._subject
{% if understated > 1 %}
{{ sql.join_phantoms(understated) }}
{% endif %}
{% if most %}
WHERE r._rank <= {{ most }}
{% endif %}
{% if order %}
ORDER BY {{ order | join(" ASC, ") }} ASC, r._rank ASC
{% endif %}
