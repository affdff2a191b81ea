{# The suspect rows, with _nbsql_gone set on as many of each digest as were forgotten. #}
{% set names = relation.names | map("quote") | numbered("r.{}") | join(", ") %}
{% set own = digests | numbered("r._nbsql_{}") | join(", ") %}
SELECT
    {{ names }}, {{ own }},
    CASE WHEN ROW_NUMBER() OVER (PARTITION BY {{ own }} ORDER BY forgotten.row_count ASC) <= forgotten.row_count THEN 1 ELSE 0 END AS _nbsql_gone
FROM (
{% filter fence %}
    SELECT {{ names }}{% for name, digest in digests.items() %}, {{ digest }} AS _nbsql_{{ name }}{% endfor %}

    FROM {{ rows }} AS r
    WHERE _nbsql_suspect = 1
{% endfilter %}
) AS r
LEFT JOIN (
    SELECT {{ digests | join(", ") }}, SUM(row_count) AS row_count
    FROM {{ stored }} AS kept
    WHERE salt = {{ salt | literal }}
    GROUP BY {{ digests | join(", ") }}
) AS forgotten ON {{ digests | numbered("forgotten.{0} = r._nbsql_{0}") | join(" AND ") }}
