{# Adds up the rows of digests. A part whose sign is -1 is taken out. #}
SELECT salt, values_digest, id_digest, {{ sql.as_integer("SUM(row_count)") }} AS row_count
FROM (
{% for part, sign in parts %}
    SELECT {{ sql.exact("salt") }} AS salt, values_digest, id_digest, {{ sign }} * row_count AS row_count FROM {{ part }} AS part
{{ "    UNION ALL" if not loop.last }}
{% endfor %}
) AS parts
GROUP BY salt, values_digest, id_digest
HAVING SUM(parts.row_count) > 0
