{# A table whose columns are unknown, beside its predictions. The scoring steps hand on only
   columns that they can name, so rows are matched by the values that they are scored on. #}
SELECT r.*, {% for name in names %}scored.{{ name | quote }}{{ ", " if not loop.last }}{% endfor %}

FROM {{ table }} AS r
LEFT JOIN (
{{ select }}
) AS scored ON {{ sql.same_fingerprint("scored.nbsql_fingerprint", fingerprint) }}
