{# Where Spark differs from default.sql. #}

{% macro refresh(table) %}REFRESH TABLE {{ table }}{% endmacro %}

{% macro drop_scratch(name) %}DROP VIEW IF EXISTS {{ name }}{% endmacro %}

{% macro scratch_tables(schema) %}SHOW TABLES IN {{ schema | quote }} LIKE 'nbsql_scratch_*'{% endmacro %}

{% macro find_schema(table) %}SHOW SCHEMAS LIKE {{ table.schema | literal }}{% endmacro %}

{% macro delete(table, column, values) -%}
ALTER TABLE {{ table }} DROP IF EXISTS {% for value in values %}PARTITION ({{ column }} = {{ value | literal }}){{ ", " if not loop.last }}{% endfor %}
{%- endmacro %}

{# CREATE OR REPLACE drops the view for a moment. #}
{% macro alter_view(view, select) -%}
ALTER VIEW {{ view | quote }} AS
{{ select }}
{%- endmacro %}

{% macro create_table(table, select, mark) -%}
CREATE TABLE {{ table | quote }} COMMENT {{ mark | literal }} AS
{{ select }}
{%- endmacro %}
