{# One value that two rows share only if they get the same prediction. #}
{% set values = ["1"] %}
{% for column in columns %}
{{ values.append(sql.groupable(sql.readable(row ~ "." ~ column.name | quote, column), column.family)) or "" -}}
{% endfor %}
{{ sql.fingerprint(values) }}
