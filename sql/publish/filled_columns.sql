{# How many values each of these columns holds. #}
SELECT {% for name in names %}COUNT({{ name | quote }}){{ ", " if not loop.last }}{% endfor %}

FROM {{ table | quote }}
