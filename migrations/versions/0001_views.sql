{#- The views for analysts. docs/tables.md describes them. -#}
{#- DuckDB and SQLite look for a view's tables beside the view, whatever the file is called. -#}
{%- set tables = "" if dialect in ["duckdb", "sqlite"] else home %}
{%- set create = "CREATE VIEW IF NOT EXISTS" if dialect == "sqlite" else "CREATE OR REPLACE VIEW" %}
{%- set is_current = "m.sequence = (SELECT MAX(later.sequence) FROM " ~ tables ~ "nbsql_models AS later WHERE later.model = m.model)" %}
{%- set listed = {
    "duckdb": "string_agg(view_name, ', ' ORDER BY view_name)",
    "postgresql": "string_agg(view_name, ', ' ORDER BY view_name)",
    "sqlite": "group_concat(view_name, ', ')",
    "spark": "array_join(sort_array(collect_list(view_name)), ', ')",
}.get(dialect, "GROUP_CONCAT(view_name ORDER BY view_name SEPARATOR ', ')") -%}
{{ create }} {{ home }}nbsql_model_summary AS
SELECT m.model, m.version, m.trained_at, m.action, m.target, m.row_count, m.source, v.views
FROM {{ tables }}nbsql_models AS m
LEFT JOIN (
    SELECT model, {{ listed }} AS views
    FROM (SELECT DISTINCT model, view_name FROM {{ tables }}nbsql_views) AS names
    GROUP BY model
) AS v ON v.model = m.model
WHERE {{ is_current }};
{{ create }} {{ home }}nbsql_level_lift AS
SELECT
    cells.model, cells.feature,
    COALESCE(first_bin.bin, cells.level) AS level,
    CASE WHEN cells.kind = 'pair' THEN COALESCE(second_bin.bin, cells.second_level) END AS second_level,
    cells.label, cells.likelihood,
    cells.likelihood * cells.all_weight / cells.level_weight AS lift
FROM (
    SELECT
        l.version_id, l.feature_id, f.model, f.feature, f.kind, l.level, l.second_level, c.label,
        EXP(l.log_likelihood / f.coefficient) AS likelihood,
        SUM(c.weight) OVER (PARTITION BY l.version_id, l.feature_id, l.level_id) AS all_weight,
        SUM(c.weight * EXP(l.log_likelihood / f.coefficient)) OVER (PARTITION BY l.version_id, l.feature_id, l.level_id) AS level_weight
    FROM {{ tables }}nbsql_models AS m
    JOIN {{ tables }}nbsql_features AS f ON f.version_id = m.version_id
    JOIN {{ tables }}nbsql_log_likelihoods AS l ON l.version_id = f.version_id AND l.feature_id = f.feature_id
    JOIN {{ tables }}nbsql_class_counts AS c ON c.version_id = l.version_id AND c.class_id = l.class_id
    WHERE f.kind <> 'text' AND {{ is_current }}
) AS cells
LEFT JOIN {{ tables }}nbsql_bins AS first_bin
    ON first_bin.version_id = cells.version_id AND first_bin.feature_id = cells.feature_id
    AND first_bin.part = 1 AND first_bin.level = cells.level
LEFT JOIN {{ tables }}nbsql_bins AS second_bin
    ON second_bin.version_id = cells.version_id AND second_bin.feature_id = cells.feature_id
    AND second_bin.part = 2 AND second_bin.level = cells.second_level
