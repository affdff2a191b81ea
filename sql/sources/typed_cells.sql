{# Rows that were loaded as text, back in their own types. #}
SELECT
{% for name in names %}
{% set type = types[loop.index0] %}
    {{ "CAST(cell_" ~ loop.index0 ~ " AS " ~ type ~ ")" if type else "NULL" }} AS {{ name | quote }}{{ "," if not loop.last }}
{% endfor %}
FROM {{ table }}
