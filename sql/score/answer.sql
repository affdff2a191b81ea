{# The columns that the user sees. #}
SELECT{{ sql.small(["classes"]) }}
{% for name, expression in columns %}
    {{ expression }} AS {{ name | quote }}{{ "," if not loop.last }}
{% endfor %}
FROM {{ previous }} AS r
{{ sql.certain_join }} nbsql_classes AS classes ON classes.class_id = r._class
{% if understated > 1 %}
{{ sql.join_phantoms(understated) }}
{% endif %}
{% if order %}
ORDER BY {{ order | join(" ASC, ") }} ASC
{% endif %}
