{# Where SQLite differs from default.sql. #}

{% macro create_view(view, select) -%}
CREATE VIEW {{ view | quote }} AS
{{ select }}
{%- endmacro %}

{% macro define_table(table, columns, mark) -%}
CREATE TABLE {{ table | quote }} ( /* {{ mark }} */
{% for column in columns %}
    {{ column.name | quote }} {{ column.type }}{{ "," if not loop.last }}
{% endfor %}
)
{%- endmacro %}

{% macro add_column(table, column, mark) -%}
ALTER TABLE {{ table | quote }} ADD COLUMN {{ column.name | quote }} {{ column.type }}{% if mark %} /* {{ mark }} */ DEFAULT NULL{% endif %}
{%- endmacro %}

{% macro comment_as_trigger(trigger, table, column, text) -%}
CREATE TRIGGER {{ trigger | quote }} AFTER UPDATE OF nbsql_nothing ON {{ table.name | quote }}
BEGIN SELECT {{ (column.name if column else "") | literal }} /* {{ text }} */; END
{%- endmacro %}

{# Any column holds any value. #}
{% macro widen_column(table, column, mark) %}{% endmacro %}

{% macro try_functions() %}SELECT LN(1), EXP(0), json_array(){% endmacro %}

{# ---- The catalog ---- #}

{% macro _master(table) %}{{ (table.schema or "main") | quote }}.sqlite_master{% endmacro %}

{# What comment_as_trigger() has put in the place of a table's or a column's first comment. #}
{% macro _newer_comment(table, name, column) -%}
{% set opening = "'SELECT ' || quote(" ~ column ~ ") || ' /* '" %}
(
    SELECT substr(newer.sql, instr(newer.sql, {{ opening }}) + length({{ opening }}) - 3)
    FROM {{ _master(table) }} AS newer
    WHERE newer.name GLOB 'nbsql_comment_*' AND newer.tbl_name = {{ name }} AND instr(newer.sql, {{ opening }})
)
{%- endmacro %}

{% macro find(table) -%}
{% if not table.schema %}
SELECT NULL, 'temp', name, type, 1, sql FROM sqlite_temp_master
WHERE type IN ('table', 'view') AND name = {{ table.name | literal }} COLLATE NOCASE
UNION ALL
{% endif %}
SELECT NULL, NULLIF({{ table.schema | literal }}, 'main'), name, type, {{ (table.schema == "temp") | int }}, COALESCE({{ _newer_comment(table, "t.name", "''") }}, sql)
FROM {{ _master(table) }} AS t
WHERE type IN ('table', 'view') AND name = {{ table.name | literal }} COLLATE NOCASE
{%- endmacro %}

{% macro find_schema(table) -%}
SELECT 1 FROM pragma_database_list WHERE name = {{ (table.schema or "main") | literal }} COLLATE NOCASE
{%- endmacro %}

{% macro table_names() %}SELECT name FROM sqlite_master WHERE type IN ('table', 'view'){% endmacro %}

{% macro _columns(table) %}pragma_table_info({{ table.name | literal }}, {{ (table.schema or "main") | literal }}){% endmacro %}

{% macro primary_key(table) %}SELECT name FROM {{ _columns(table) }} WHERE pk > 0{% endmacro %}

{% macro stored_columns(table) -%}
SELECT
    c.name,
    CASE WHEN instr(t.sql, opening) THEN COALESCE({{ _newer_comment(table, "t.name", "c.name") }}, substr(t.sql, instr(t.sql, opening) + length(opening) - 3)) END,
    c.hidden > 1
FROM (
    SELECT *, '"' || replace(name, '"', '""') || '" ' || type || ' /* ' AS opening
    FROM pragma_table_xinfo({{ table.name | literal }}, {{ (table.schema or "main") | literal }})
) AS c
JOIN {{ _master(table) }} AS t ON t.name = {{ table.name | literal }}
ORDER BY c.cid
{%- endmacro %}

{% macro lacks_index(table, start) -%}
SELECT COUNT(*) = 0 FROM {{ _master(table) }} WHERE tbl_name = {{ table.name | literal }} AND name GLOB {{ (start ~ "*") | literal }}
{%- endmacro %}

{% macro create_index(name, table, names) -%}
CREATE INDEX {{ table.beside(name) | quote }} ON {{ table.name | quote }} ({{ names | map("quote") | join(", ") }})
{%- endmacro %}

{% macro triggers(table) -%}
SELECT name, sql FROM {{ _master(table) }} WHERE type = 'trigger' AND tbl_name = {{ table.name | literal }} COLLATE NOCASE
{%- endmacro %}

{% macro tables_tied_to(table) -%}
SELECT DISTINCT t.name
FROM {{ _master(table) }} AS t, pragma_foreign_key_list(t.name, {{ (table.schema or "main") | literal }}) AS key
WHERE t.type = 'table' AND t.name <> {{ table.name | literal }} AND key."table" = {{ table.name | literal }} COLLATE NOCASE
{%- endmacro %}

{% macro views_containing(text, schema) -%}
SELECT NULL, NULLIF({{ schema | literal }}, 'main'), name, sql FROM {{ schema | quote }}.sqlite_master
WHERE type = 'view' AND instr(lower(sql), {{ text | literal }})
{%- endmacro %}

{% macro root_pages(schema) %}SELECT tbl_name, rootpage FROM {{ schema | quote }}.sqlite_master{% endmacro %}

{% macro database_file(table) %}SELECT file FROM pragma_database_list WHERE name = {{ (table.schema or "main") | literal }}{% endmacro %}

{# The family of each column that has no declared type, by its first thousand values. #}
{% macro families(source, names) -%}
SELECT
{% for name in names %}
    (
        SELECT CASE
            WHEN COUNT(*) = 0 THEN 'null'
            WHEN MAX(type = 'blob') THEN 'other'
            WHEN AVG(type = 'text') >= 0.5 THEN 'text'
            WHEN MAX(type = 'real') THEN 'number'
            ELSE 'integer'
        END
        FROM (SELECT typeof({{ name | quote }}) AS type FROM {{ source }} WHERE {{ name | quote }} IS NOT NULL LIMIT 1000)
    ){{ "," if not loop.last }}
{% endfor %}
{%- endmacro %}
