{# The mean size of some columns' numbers. #}
SELECT {% for name in names %}AVG(ABS({{ sql.as_double(name | quote) }})){{ ", " if not loop.last }}{% endfor %}

FROM {{ source }}
