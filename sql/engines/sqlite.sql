{# Where SQLite differs from default.sql. A column's values may have any type, so these
   expressions go by each value's own. #}

{% set double = "REAL" %}
{% set single = "" %}
{% set integer = "INTEGER" %}

{% macro exact(x) %}CAST({{ x }} AS TEXT) COLLATE BINARY{% endmacro %}

{% set carriage_return = "CHAR(13)" %}

{% macro readable(x, column) -%}
{{ sql.parse_boolean(x) if column.family == "boolean" else x }}
{%- endmacro %}

{# Comparing with a number gives a text the chance to become one, which '12' takes and '12b' does not. #}
{% macro parse_number(x) %}CASE WHEN CAST({{ x }} AS NUMERIC) = {{ x }} THEN CAST({{ x }} AS REAL) END{% endmacro %}

{% macro number(x, family) %}{{ sql.parse_number(x) }}{% endmacro %}

{% macro groupable(x, family) %}{{ x }} COLLATE BINARY{% endmacro %}

{% macro level(x, family) -%}
{% if family == "boolean" %}CASE WHEN {{ x }} THEN 'true' WHEN NOT {{ x }} THEN 'false' END
{%- else -%}
CASE WHEN typeof({{ x }}) = 'blob' THEN quote({{ x }}) WHEN typeof({{ x }}) <> 'real' THEN CAST({{ x }} AS TEXT) WHEN {{ x }} = CAST({{ x }} AS INTEGER) THEN CAST(CAST({{ x }} AS INTEGER) AS TEXT) WHEN {{ sql.is_finite(x) }} THEN quote({{ x }}) END
{%- endif %}
{%- endmacro %}

{% macro typed(x, column) -%}
{% if column.family == "boolean" %}{{ x }} = 'true'
{%- elif column.family.is_numeric -%}
CASE WHEN CAST({{ x }} AS NUMERIC) = {{ x }} THEN CAST({{ x }} AS {{ "REAL" if column.type | like("REAL|FLOA.*|DOUB.*") else "NUMERIC" }}) ELSE {{ x }} END
{%- else %}{{ x }}
{%- endif %}
{%- endmacro %}

{% macro trim_end(x, character) %}RTRIM({{ x }}, {{ character }}){% endmacro %}

{% macro greatest(values) %}MAX({{ values | join(", ") }}){% endmacro %}

{% macro differs(a, b) %}{{ a }} IS NOT {{ b }}{% endmacro %}

{% macro fail(message, unknown) %}json_extract('{}', {{ message | literal }} || COALESCE({{ unknown }}, '')){% endmacro %}

{# quote() alone would stop at a NUL character. #}
{% macro fingerprint(values) -%}
{% for some in values | batch(100) %}json_array({% for x in some %}CASE typeof({{ x }}) WHEN 'text' THEN hex({{ x }}) || '''' ELSE quote({{ x }}) END{{ ", " if not loop.last }}{% endfor %}){{ " || " if not loop.last }}{% endfor %}
{%- endmacro %}

{# SQLite has no hash function, so the connection is lent one. #}
{% macro row_hash(values) %}nbsql_hash({{ sql.fingerprint(values) }}){% endmacro %}

{% macro byte_length(x) %}LENGTH(CAST({{ x }} AS BLOB)){% endmacro %}

{% macro fenced(select, width) %}
{{ select }}    UNION ALL SELECT NULL{{ ", NULL" * (width - 1) }} WHERE 0
{% endmacro %}

{% macro rows(names, rows) -%}
(SELECT {% for name in names %}column{{ loop.index }} AS {{ name }}{{ ", " if not loop.last }}{% endfor %} FROM ({{ sql.values(rows) }}))
{%- endmacro %}

{# ---- Statements ---- #}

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

{% macro mark_column(table, column, mark) %}{% endmacro %}

{# ---- The catalog ---- #}

{% macro _master(table) %}{{ (table.schema or "main") | quote }}.sqlite_master{% endmacro %}

{% macro find(table) -%}
{% if not table.schema %}
SELECT NULL, 'temp', name, type, 1, sql FROM sqlite_temp_master
WHERE type IN ('table', 'view') AND name = {{ table.name | literal }} COLLATE NOCASE
UNION ALL
{% endif %}
SELECT NULL, NULLIF({{ table.schema | literal }}, 'main'), name, type, {{ (table.schema == "temp") | int }}, sql FROM {{ _master(table) }}
WHERE type IN ('table', 'view') AND name = {{ table.name | literal }} COLLATE NOCASE
{%- endmacro %}

{% macro find_schema(table) -%}
SELECT 1 FROM pragma_database_list WHERE name = {{ (table.schema or "main") | literal }} COLLATE NOCASE
{%- endmacro %}

{% macro table_names() %}SELECT name FROM sqlite_master WHERE type IN ('table', 'view'){% endmacro %}

{% macro _columns(table) %}pragma_table_info({{ table.name | literal }}, {{ (table.schema or "main") | literal }}){% endmacro %}

{% macro primary_key(table) %}SELECT name FROM {{ _columns(table) }} WHERE pk > 0{% endmacro %}

{% macro marked_columns(table, mark) -%}
SELECT c.name
FROM {{ _columns(table) }} AS c, {{ _master(table) }} AS t
WHERE t.name = {{ table.name | literal }}
    AND instr(t.sql, '"' || replace(c.name, '"', '""') || '" ' || c.type || ' /* {{ mark }} */')
{%- endmacro %}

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
