{# Where MySQL differs from default.sql. #}

{% macro current_schema() %}SELECT DATABASE(){% endmacro %}

{% macro lock(key) %}SELECT GET_LOCK({{ key | literal }}, 1e7){% endmacro %}

{% macro unlock(key) %}SELECT RELEASE_LOCK({{ key | literal }}){% endmacro %}

{% macro is_unlocked(key) %}SELECT IS_FREE_LOCK({{ key | literal }}){% endmacro %}

{% macro kill(session) %}KILL {{ session }}{% endmacro %}

{% macro limits() %}SELECT @@sql_safe_updates, @@sql_select_limit, @@group_concat_max_len LIMIT 1{% endmacro %}

{% macro set_limits(safe_updates, rows, length) %}SET sql_safe_updates = {{ safe_updates }}, sql_select_limit = {{ rows }}, group_concat_max_len = {{ length }}{% endmacro %}

{% macro requires_keys() %}SELECT @@sql_require_primary_key{% endmacro %}

{# SELECT * and INSERT without names leave it out. #}
{% set _key = "_nbsql_key BIGINT NOT NULL AUTO_INCREMENT INVISIBLE PRIMARY KEY" %}

{% macro add_key(table) %}ALTER TABLE {{ table | quote }} ADD COLUMN {{ _key }} FIRST{% endmacro %}

{# `definition` is a list of columns, or AS and a query. #}
{% macro for_scratch(definition, keyed) -%}
{% if not keyed %}{{ definition }}
{%- elif definition.startswith("AS") %}({{ _key }}) {{ definition }}
{%- else %}({{ _key }},{{ definition[1:] }}
{%- endif %}
{%- endmacro %}

{# A query's rows with some columns in one JSON array, and such a table with those columns back. #}
{% macro packed(select, columns, some) -%}
SELECT {% for column in columns if column not in some %}{{ column.name | quote }}, {% endfor %}JSON_ARRAY({{ some | map(attribute="name") | map("quote") | join(", ") }}) AS _nbsql_packed
FROM (
{{ select }}
) AS wide
{%- endmacro %}

{% macro unpacked(table, columns, some) -%}
(SELECT
{% for column in columns %}
{% set cell = "JSON_EXTRACT(_nbsql_packed, '$[" ~ some.index(column) ~ "]')" if column in some %}
    {{ sql.exact("JSON_UNQUOTE(NULLIF(" ~ cell ~ ", CAST('null' AS JSON)))") ~ " AS " if cell }}{{ column.name | quote }}{{ "," if not loop.last }}
{% endfor %}
FROM {{ table }})
{%- endmacro %}

{# A query's rows as JSON in a variable, which takes no right and can be read twice in a query. #}
{% macro hold(name, select, columns) -%}
SELECT IF(COUNT(*) = 0, '[]', JSON_ARRAYAGG(JSON_ARRAY({{ columns | map(attribute="name") | map("quote") | join(", ") }}))) INTO @{{ name }}
FROM (
{{ select }}
) AS held
{%- endmacro %}

{% macro held(name, columns) -%}
(SELECT * FROM JSON_TABLE(@{{ name }}, '$[*]' COLUMNS (
{% for column in columns %}
    {{ column.name | quote }} {{ sql.text ~ " COLLATE " ~ sql.collation if column.family in ["text", "null"] else column.type }} PATH '$[{{ loop.index0 }}]'{{ "," if not loop.last }}
{% endfor %}
)) AS held)
{%- endmacro %}

{# Without TEMPORARY, this would commit. #}
{% macro drop_scratch(name) %}DROP TEMPORARY TABLE IF EXISTS {{ name }}{% endmacro %}

{% macro create_view(view, select, security="DEFINER") -%}
CREATE OR REPLACE SQL SECURITY {{ security }} VIEW {{ view | quote }} AS
{{ select }}
{%- endmacro %}

{% macro create_table(table, select, mark, keyed) -%}
CREATE TABLE {{ table | quote }} {{ "(" ~ _key ~ ") " if keyed }}ENGINE = InnoDB COMMENT = {{ mark | literal }} AS
{{ select }}
{%- endmacro %}

{% macro comment_on_table(table, text) %}ALTER TABLE {{ table | quote }} COMMENT = {{ text | literal }}{% endmacro %}

{% macro _defined(column, comment) -%}
{{ column.name | quote }} {{ column.type }}
{%- if column.type | like("[A-Z]*TEXT|(VAR)?CHAR.*|ENUM.*") %} CHARACTER SET utf8mb4{% endif %}
{%- if comment %} COMMENT {{ comment | literal }}{% endif %}
{%- endmacro %}

{% macro add_column(table, column, mark) %}ALTER TABLE {{ table | quote }} ADD COLUMN {{ _defined(column, mark) }}{% endmacro %}

{% macro widen_column(table, column, mark) %}ALTER TABLE {{ table | quote }} MODIFY COLUMN {{ _defined(column, mark) }}{% endmacro %}

{% set comment_on_column = widen_column %}

{% macro copy_definition(table, copy) %}CREATE TABLE {{ copy | quote }} LIKE {{ table | quote }}{% endmacro %}

{# One statement, so that the name is never without a table. #}
{% macro swap(table, retired, staging) -%}
RENAME TABLE {{ table | quote }} TO {{ retired | quote }}, {{ staging | quote }} TO {{ table | quote }}
{%- endmacro %}

{# ---- The catalog ---- #}

{% macro _is(table, alias="") -%}
{{ alias }}table_schema = {{ table.schema | literal if table.schema else "DATABASE()" }} AND {{ alias }}table_name = {{ table.name | literal }}
{%- endmacro %}

{% macro find(table) -%}
{% set schema = table.schema | literal if table.schema else "DATABASE()" %}
SELECT NULL, table_schema, table_name, 'table', 0, {{ sql.exact("table_comment") }}
FROM information_schema.tables
WHERE table_type <> 'VIEW' AND table_schema = {{ schema }} AND {{ sql.exact("LOWER(table_name)") }} = LOWER({{ table.name | literal }})
UNION ALL
SELECT NULL, table_schema, table_name, 'view', 0, {{ sql.exact("view_definition") }}
FROM information_schema.views
WHERE table_schema = {{ schema }} AND {{ sql.exact("LOWER(table_name)") }} = LOWER({{ table.name | literal }})
{%- endmacro %}

{% macro table_names() %}SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE(){% endmacro %}

{% macro primary_key(table) -%}
SELECT column_name FROM information_schema.key_column_usage WHERE constraint_name = 'PRIMARY' AND {{ _is(table) }}
{%- endmacro %}

{% macro lacks_index(table, start) -%}
SELECT COUNT(*) = 0 FROM information_schema.statistics WHERE {{ _is(table) }} AND LOCATE({{ start | literal }}, index_name) = 1
{%- endmacro %}

{% macro stored_columns(table) -%}
SELECT column_name, column_comment, (column_name IN ('my_row_id', '_nbsql_key') AND extra LIKE '%INVISIBLE%') OR COALESCE(generation_expression, '') <> ''
FROM information_schema.columns WHERE {{ _is(table) }}
ORDER BY ordinal_position
{%- endmacro %}

{% macro tables_tied_to(table) -%}
SELECT DISTINCT table_name FROM information_schema.key_column_usage WHERE {{ _is(table, "referenced_") }} AND NOT ({{ _is(table) }})
{%- endmacro %}

{# What a copy of the table's definition would lack. #}
{% macro attachments(table) -%}
SELECT trigger_name FROM information_schema.triggers
WHERE event_object_schema = {{ table.schema | literal }} AND event_object_table = {{ table.name | literal }}
UNION ALL
SELECT constraint_name FROM information_schema.table_constraints WHERE constraint_type = 'FOREIGN KEY' AND {{ _is(table) }}
{%- endmacro %}

{% macro rolls_back(table) %}SELECT engine = 'InnoDB' FROM information_schema.tables WHERE {{ _is(table) }}{% endmacro %}

{% macro views_containing(text) -%}
SELECT NULL, table_schema, table_name, view_definition FROM information_schema.views
WHERE table_schema <> 'sys' AND INSTR(LOWER(view_definition), {{ text | literal }})
{%- endmacro %}

{% macro view_security(view) %}SELECT security_type FROM information_schema.views WHERE {{ _is(view) }}{% endmacro %}

{# Scratch tables that outlast their session, each with the name that its maker holds a lock on. #}
{% macro leftovers(schema) -%}
SELECT table_name, CASE table_type WHEN 'VIEW' THEN 'view' ELSE 'table' END, LEFT(table_name, 30)
FROM information_schema.tables
WHERE table_schema = {{ schema | literal }} AND table_type IN ('BASE TABLE', 'VIEW')
    AND CONVERT(table_name USING utf8mb4) REGEXP '^nbsql_scratch_[0-9a-f]{16}(_old|_own)?$'
{%- endmacro %}
