{# Where DuckDB differs from default.sql. #}

{% macro insert_from_json(table, width) -%}
INSERT INTO {{ table }}
SELECT {{ range(1, width + 1) | numbered("cells[{}]") | join(", ") }}
FROM (SELECT unnest(from_json(?, '[["VARCHAR"]]')) AS cells)
{%- endmacro %}

{% macro copy_to(select, path, options) -%}
COPY (
{{ select }}
) TO {{ path | literal }} ({{ options }}, USE_TMP_FILE false)
{%- endmacro %}

{% macro create_counter(name) %}CREATE TEMPORARY SEQUENCE {{ name }}{% endmacro %}

{% macro read_counter(name) %}SELECT nextval('{{ name }}') - 1{% endmacro %}

{% macro drop_counter(name) %}DROP SEQUENCE IF EXISTS {{ name }}{% endmacro %}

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

{% macro stored_columns(table) -%}
SELECT column_name, comment, FALSE FROM duckdb_columns() WHERE {{ _is(table) }} ORDER BY column_index ASC
{%- endmacro %}

{% macro tables_tied_to(table) -%}
SELECT table_name FROM duckdb_constraints()
WHERE constraint_type = 'FOREIGN KEY' AND {{ _is(table, "referenced_table") }}
{%- endmacro %}

{% macro views_containing(text) -%}
SELECT {{ _catalog("database_name", "schema_name") }}, schema_name, name, definition
FROM (
    SELECT database_name, schema_name, view_name AS name, sql AS definition FROM duckdb_views() WHERE NOT internal
    UNION ALL
    SELECT database_name, schema_name, function_name, macro_definition FROM duckdb_functions() WHERE NOT internal
)
WHERE contains(lower(definition), {{ text | literal }})
{%- endmacro %}

{% macro database_file(table) -%}
SELECT path FROM duckdb_databases() WHERE database_name = COALESCE({{ table.catalog | literal }}, current_database())
{%- endmacro %}

{% macro drop_frame(name) %}DROP VIEW IF EXISTS {{ name }}{% endmacro %}

{% macro view_comment(view) -%}
SELECT comment FROM duckdb_views() WHERE comment IS NOT NULL AND {{ _is(view, "view_name") }}
{%- endmacro %}

{% macro comment_on_view(view, comment) %}COMMENT ON VIEW {{ view | quote }} IS {{ comment | literal }}{% endmacro %}
