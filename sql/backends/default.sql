{# The statements that differ between engines, in their most common form. Python reaches them as
   `backend.sql.<name>`. #}

{% macro current_schema() %}SELECT CURRENT_SCHEMA(){% endmacro %}

{% macro find_schema(table) -%}
SELECT 1 FROM information_schema.schemata WHERE schema_name = {{ table.schema | literal }}
{%- endmacro %}

{% macro create_schema(schema) %}CREATE SCHEMA IF NOT EXISTS {{ schema }}{% endmacro %}

{% macro table_names() %}SELECT table_name FROM information_schema.tables{% endmacro %}

{# Empty on a server. #}
{% macro database_file(table) %}{% endmacro %}

{% macro drop_scratch(name) %}DROP TABLE IF EXISTS {{ name }}{% endmacro %}

{# What to run after filling a table, before a query reads it. Empty for nothing. #}
{% macro analyze(table) %}{% endmacro %}

{# What to run before reading a table that another process may have changed. #}
{% macro refresh(table) %}{% endmacro %}

{# Keeps all other sessions from these tables until the transaction ends, if DDL needs that. #}
{% macro lock_tables(tables) %}{% endmacro %}

{% macro delete(table, column, values) -%}
DELETE FROM {{ table }} WHERE {{ column }} IN ({{ values | map("literal") | join(", ") }})
{%- endmacro %}

{% macro drop(kind, table) %}DROP {{ kind | upper }} {{ table | quote }}{% endmacro %}

{% macro drop_leftover(kind, table) %}DROP {{ kind | upper }} IF EXISTS {{ table | quote }}{% endmacro %}

{% macro create_view(view, select) -%}
CREATE OR REPLACE VIEW {{ view | quote }} AS
{{ select }}
{%- endmacro %}

{% macro create_table(table, select, mark) -%}
CREATE TABLE {{ table | quote }} AS
{{ select }}
{%- endmacro %}

{% macro comment_on_table(table, text) %}COMMENT ON TABLE {{ table | quote }} IS {{ text | literal }}{% endmacro %}

{% macro rename_table(old, new) %}ALTER TABLE {{ old | quote }} RENAME TO {{ new | quote }}{% endmacro %}

{% macro empty_table(table) %}DELETE FROM {{ table | quote }}{% endmacro %}

{% macro fill_table(table, names, select) -%}
INSERT INTO {{ table | quote }} ({{ names | map("quote") | join(", ") }})
{{ select }}
{%- endmacro %}

{# Whether the table needs an index whose name begins so. Empty where lookups take none. #}
{% macro lacks_index(table, start) %}{% endmacro %}

{% macro create_index(name, table, names) %}CREATE INDEX {{ name }} ON {{ table | quote }} ({{ names | map("quote") | join(", ") }}){% endmacro %}

{% macro add_column(table, column, mark) -%}
ALTER TABLE {{ table | quote }} ADD COLUMN {{ column.name | quote }} {{ column.type }}
{%- endmacro %}

{% macro comment_on_column(table, column, text) -%}
COMMENT ON COLUMN {{ table | quote }}.{{ column.name | quote }} IS {{ text | literal }}
{%- endmacro %}

{# To a type that holds all of its values. #}
{% macro widen_column(table, column, mark) -%}
ALTER TABLE {{ table | quote }} ALTER COLUMN {{ column.name | quote }} TYPE {{ column.type }}
{%- endmacro %}

{% macro drop_column(table, name) -%}
ALTER TABLE {{ table | quote }} DROP COLUMN {{ name | quote }}
{%- endmacro %}
