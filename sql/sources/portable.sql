{# A file's or a frame's rows in types that every driver takes. Not every engine has NaN. #}
SELECT
{% for column in columns %}
{% set x = column.name | quote %}
{% if column.type is in ["FLOAT", "DOUBLE"] %}
    {{ sql.finite(x if column.type == "DOUBLE" else sql.as_double(sql.exact(x))) }}
{%- elif column.family.is_numeric or column.type | like("BOOLEAN|DATE|TIMESTAMP(_[MN]?S)?") %}
    {{ x }}
{%- elif dialect.is_zoned(column) %}
    {{ sql.utc_text(x) }}
{%- else %}
    CAST({{ x }} AS VARCHAR)
{%- endif %}{{ "," if not loop.last }}
{% endfor %}
FROM {{ source }}
