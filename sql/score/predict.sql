{# A prediction: the scoring steps, and the columns that the user sees. #}
-- nbsql prediction, {{ plan }} plan
WITH {{ steps }}
SELECT{{ sql.small(["classes"]) }}
{% for name, expression in columns %}
    {{ expression }} AS {{ name | quote }}{{ "," if not loop.last }}
{% endfor %}
FROM {{ last_step }} AS r
{{ sql.certain_join }} nbsql_classes AS classes ON classes.class_id = r._class
{% if order %}
ORDER BY {{ order | numbered("{} ASC") | join(", ") }}
{% endif %}
