{#- DuckDB and SQLite look for a view's tables beside the view, whatever the file is called. -#}
{%- set tables = "" if dialect in ["duckdb", "sqlite"] else home %}
{%- set listed = {
    "duckdb": "string_agg(view_name, ', ' ORDER BY view_name ASC)",
    "postgresql": "string_agg(view_name, ', ' ORDER BY view_name)",
    "sqlite": "group_concat(view_name, ', ')",
    "spark": "array_join(sort_array(collect_list(view_name)), ', ')",
}.get(dialect, "GROUP_CONCAT(view_name ORDER BY view_name SEPARATOR ', ')") -%}
{% if dialect == "duckdb" -%}
{% for table, columns in {"models": ["model"], "views": ["model"], "value_counts": ["level", "second_level", "label"], "log_likelihoods": ["level", "second_level"]}.items() -%}
{% for column in columns -%}
ALTER TABLE {{ home }}nbsql_{{ table }} ALTER COLUMN {{ column }} TYPE VARCHAR COLLATE "C";
{% endfor -%}
{% endfor -%}
{% elif dialect == "sqlite" -%}
DROP VIEW IF EXISTS {{ home }}nbsql_model_summary;
{% endif -%}
CREATE {{ "OR REPLACE " if dialect != "sqlite" }}{{ "SQL SECURITY " ~ options ~ " " if options and dialect == "mysql" }}VIEW {{ home }}nbsql_model_summary
{{- " WITH (" ~ options ~ ")" if options and dialect == "postgresql" }} AS
SELECT
    m.model, m.version, m.trained_at, m.action, m.target, m.row_count,
    CASE WHEN m.source_details LIKE '{"kind": "query"%' THEN '(a query)' ELSE m.source END AS source,
    v.views
FROM {{ tables }}nbsql_models AS m
LEFT JOIN (
    SELECT model, {{ listed }} AS views
    FROM (SELECT DISTINCT model, view_name FROM {{ tables }}nbsql_views) AS names
    GROUP BY model
) AS v ON v.model = m.model
WHERE m.sequence = (SELECT MAX(later.sequence) FROM {{ tables }}nbsql_models AS later WHERE later.model = m.model)
