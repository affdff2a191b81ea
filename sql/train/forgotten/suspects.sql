{# A source's rows, with _nbsql_suspect set where one of their digests is among the stored ones. #}
{% set names = relation.names | map("quote") | numbered("r.{}") | join(", ") %}
{% set name = "id_digest" if "id_digest" in digests else "values_digest" %}
SELECT {{ names }}, CASE WHEN forgotten.digest IS NULL THEN 0 ELSE 1 END AS _nbsql_suspect
FROM (
{% filter fence %}
    SELECT {{ names }}, {{ digests[name] }} AS _nbsql_digest
    FROM {{ relation.sql }} AS r
{% endfilter %}
) AS r
LEFT JOIN (
    SELECT DISTINCT {{ name }} AS digest FROM {{ stored }} AS kept WHERE salt = {{ salt | literal }}
) AS forgotten ON forgotten.digest = r._nbsql_digest
