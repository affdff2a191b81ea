{# Some expressions over a source that is called r. #}
SELECT
{% for name, expression in columns.items() %}
    {{ expression }} AS {{ name | quote }}{{ "," if not loop.last }}
{% endfor %}
FROM {{ source }} AS r
