{# The mean size of what may be a class's column, and how many of what may be reasons are none. #}
SELECT COUNT(*)
{%- for name in classes %}, AVG(ABS({{ sql.as_double(name | quote) }})){% endfor %}
{%- for name in reasons %}, COUNT(CASE WHEN {{ sql.exact(name | quote) }} NOT LIKE '% = %' THEN 1 END){% endfor %}

FROM {{ source }}
