{# Each model's current version. A query's literals may be secrets. #}
{% from "store/views/_current.sql" import is_current %}
SELECT
    m.model, m.version, m.trained_at, m.action, m.target, m.row_count,
    CASE WHEN m.source_details LIKE '{"kind": "query"%' THEN '(a query)' ELSE m.source END AS source,
    v.views
FROM {{ home }}nbsql_models AS m
LEFT JOIN (
    SELECT model, {{ sql.listed("view_name") }} AS views
    FROM (SELECT DISTINCT model, view_name FROM {{ home }}nbsql_views) AS names
    GROUP BY model
) AS v ON v.model = m.model
WHERE {{ is_current(home) }}
