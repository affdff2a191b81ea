{# A frame in which some columns of text are cast to their own types. #}
SELECT * REPLACE (
{% for name, type in types.items() if type %}
    CAST({{ name | quote }} AS {{ type }}) AS {{ name | quote }}{{ "," if not loop.last }}
{% endfor %}
)
FROM {{ table }}
