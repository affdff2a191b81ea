{# Where DuckDB differs from default.sql. #}

{% set text = "VARCHAR" %}

{% macro exact(x) %}CAST({{ x }} AS VARCHAR) COLLATE "C"{% endmacro %}

{% macro is_finite(x) %}isfinite({{ x }}){% endmacro %}

{# A double's cast to DECIMAL loses digits above 2^53. #}
{% macro whole(x) %}CAST({{ x }} AS HUGEINT){% endmacro %}

{% macro rough_count_distinct(x) %}approx_count_distinct({{ x }}){% endmacro %}

{# Stops the query. `unknown` is any NULL that the planner cannot foresee. #}
{% macro fail(message, unknown) %}error({{ message | literal }}){% endmacro %}

{# One value that is equal for two rows exactly when all of these are, NULLs included. #}
{% macro fingerprint(values) %}row({{ values | join(", ") }}){% endmacro %}

{% macro same_fingerprint(a, b) %}{{ a }} IS NOT DISTINCT FROM {{ b }}{% endmacro %}

{# A whole number from 0 up, that is the same for rows with the same values. #}
{% macro row_hash(values) %}CAST(hash(hash({{ values | join(", ") }})) >> 1 AS BIGINT){% endmacro %}

{# Its rows come in any order, which changes a sum of doubles and not one of integers. #}
{% macro sum_over(x, partition) %}(SUM(CAST({{ x }} * 1e18 AS BIGINT)) OVER ({{ partition }}) / 1e18){% endmacro %}

{% macro byte_length(x) %}strlen({{ x }}){% endmacro %}

{% macro has_match(x, pattern) %}regexp_matches({{ x }}, {{ pattern | literal }}){% endmacro %}

{# Faster than regexp_extract_all. #}
{% macro split_words(x) -%}
string_split({{ sql.replace_matches("lower(" ~ sql.in_pairs(x) ~ ")", sql.not_a_word, " ") }}, ' ')
{%- endmacro %}

{% macro insert_from_json(table, width) -%}
INSERT INTO {{ table }}
SELECT {{ range(1, width + 1) | numbered("cells[{}]") | join(", ") }}
FROM (SELECT unnest(from_json(?, '[["VARCHAR"]]')) AS cells)
{%- endmacro %}

{% macro copy_to(select, path, options) -%}
COPY (
{{ select }}
) TO {{ path | literal }} ({{ options }})
{%- endmacro %}

{# The catalog is named only where it must be, so that views survive renaming the file. #}
{% macro _catalog(catalog, schema) -%}
CASE WHEN {{ catalog }} <> current_database() OR lower({{ catalog }}) = lower({{ schema }}) THEN {{ catalog }} END
{%- endmacro %}

{% macro find(table) -%}
SELECT {{ _catalog("database_name", "schema_name") }}, schema_name, name, kind, temporary, text
FROM (
    SELECT database_name, schema_name, table_name AS name, 'table' AS kind, temporary, comment AS text
    FROM duckdb_tables()
    UNION ALL
    SELECT database_name, schema_name, view_name, 'view', temporary, sql
    FROM duckdb_views()
    WHERE NOT internal
)
WHERE lower(name) = lower({{ table.name | literal }})
{% if table.catalog %}
    AND lower(database_name) = lower({{ table.catalog | literal }})
    AND lower(schema_name) = lower({{ table.schema | literal }})
{% elif table.schema %}
    AND lower({{ table.schema | literal }}) IN (
        CASE WHEN database_name = current_database() THEN lower(schema_name) END,
        CASE WHEN schema_name = 'main' THEN lower(database_name) END
    )
{% else %}
    AND in_search_path(database_name, schema_name)
{% endif %}
ORDER BY temporary DESC, schema_name = current_schema() DESC
{%- endmacro %}

{# In `a.b`, a is a schema or else an attached database. #}
{% macro place(table) -%}
{% set schema = table.schema | literal %}
SELECT {{ _catalog("catalog_name", "schema_name") }}, schema_name
FROM (
    SELECT
        COALESCE({{ table.catalog | literal }}, attached, current_database()) AS catalog_name,
        CASE WHEN attached IS NULL THEN COALESCE({{ schema }}, current_schema()) ELSE 'main' END AS schema_name
    FROM (
        SELECT MAX(database_name) AS attached
        FROM duckdb_databases()
        WHERE database_name = {{ schema }} AND database_name <> current_database()
    )
)
{%- endmacro %}

{% macro find_schema(table) -%}
SELECT 1 FROM duckdb_schemas()
WHERE database_name = COALESCE({{ table.catalog | literal }}, current_database())
    AND schema_name = {{ table.schema | literal }}
{%- endmacro %}

{% macro _is(table, name="table_name") -%}
database_name = COALESCE({{ table.catalog | literal }}, current_database())
    AND schema_name = {{ table.schema | literal }} AND {{ name }} = {{ table.name | literal }}
{%- endmacro %}

{% macro primary_key(table) -%}
SELECT unnest(constraint_column_names)
FROM duckdb_constraints()
WHERE constraint_type = 'PRIMARY KEY' AND {{ _is(table) }}
{%- endmacro %}

{% macro marked_columns(table, mark) -%}
SELECT column_name FROM duckdb_columns() WHERE comment = {{ mark | literal }} AND {{ _is(table) }}
{%- endmacro %}

{% macro drop_frame(name) %}DROP VIEW IF EXISTS {{ name }}{% endmacro %}

{% macro view_comment(view) -%}
SELECT comment FROM duckdb_views() WHERE comment IS NOT NULL AND {{ _is(view, "view_name") }}
{%- endmacro %}

{% macro comment_on_view(view, comment) %}COMMENT ON VIEW {{ view | quote }} IS {{ comment | literal }}{% endmacro %}
