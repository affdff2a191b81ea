{# Where MySQL differs from default.sql. MariaDB starts from this file too. #}

{# The default collation would merge letter cases, accents and trailing spaces. #}
{% set collation = "utf8mb4_0900_bin" %}
{% set text = "LONGTEXT CHARACTER SET utf8mb4" %}
{% set timestamp = "DATETIME(6)" %}

{% macro exact(x) %}CONVERT({{ x }} USING utf8mb4) COLLATE {{ sql.collation }}{% endmacro %}

{# Bytes need not be valid text. #}
{% macro readable(x, column) -%}
{{ {"LONGBLOB": "HEX(" ~ x ~ ")", "BIT": "CAST(" ~ x ~ " AS UNSIGNED)"}.get(column.type, x) }}
{%- endmacro %}

{% macro _with_zone(utc) -%}
CONCAT({{ sql.trim_end(sql.trim_end(sql.exact("CAST(" ~ utc ~ " AS DATETIME(6))"), "'0'"), "'.'") }}, '+00')
{%- endmacro %}

{# A TIMESTAMP's seconds since 1970 are the same in every time zone. #}
{% macro utc_text(x) -%}
{{ _with_zone("TIMESTAMP'1970-01-01 00:00:00' + INTERVAL CAST(UNIX_TIMESTAMP(" ~ x ~ ") * 1000000 AS SIGNED) MICROSECOND") }}
{%- endmacro %}

{% macro time_habits() %}SELECT @@time_zone{% endmacro %}

{# A time that names no zone is in that of the session which makes the query. #}
{% macro respelled_time(x, habits, instant) -%}
{% set offset = "REGEXP_SUBSTR(SUBSTR(" ~ x ~ ", 20), '[-+].*')" %}
{% set zone = "IF(" ~ offset ~ " <> '', LEFT(CONCAT(" ~ offset ~ ", ':00'), 6), " ~ habits | literal ~ ")" %}
{% set time = "CAST(LEFT(" ~ x ~ ", CHAR_LENGTH(" ~ x ~ ") - COALESCE(CHAR_LENGTH(" ~ offset ~ "), 0)) AS DATETIME(6))" %}
{% set in_utc = _with_zone("CONVERT_TZ(" ~ time ~ ", " ~ zone ~ ", '+00:00')") %}
{{ sql.exact("CASE WHEN " ~ x ~ " LIKE '____-__-__%' THEN " ~ in_utc ~ " ELSE " ~ x ~ " END") if instant else x }}
{%- endmacro %}

{# A query with no rows has its columns' types. Only numbers keep 0 a number, and only whole ones
   keep it without decimals. #}
{% macro retyped(columns, source) %}
{% if columns %}
    WHEN (
        SELECT CASE
{% for each in columns %}
{% set x, family = "MAX(r." ~ each.column.name | quote ~ ")", each.column.family %}
{% set is_number = "CHARSET(COALESCE(0, " ~ x ~ ")) = 'binary'" %}
{% if family == "text" %}
            WHEN CHARSET({{ x }}) = 'binary'
{%- elif family == "date" %}
            WHEN {{ is_number }}
{%- elif family.is_numeric %}
            WHEN NOT {{ is_number }}{{ " OR CHAR_LENGTH(COALESCE(0, " ~ x ~ ")) > 1" if family == "integer" and each.is_level }}
{%- else %}
            WHEN FALSE
{%- endif %} THEN {{ sql.fail(each.message, "COUNT(*)") }}
{% endfor %}
        END
        FROM {{ source }} AS r WHERE FALSE
    ) IS NOT NULL THEN 1
{% endif %}
{% endmacro %}

{% macro as_integer(x) %}CAST({{ x }} AS SIGNED){% endmacro %}

{# There is no NaN or infinity. #}
{% macro is_finite(x) %}{{ x }} IS NOT NULL{% endmacro %}

{% macro finite(x) %}{{ x }}{% endmacro %}

{% macro typed(x, column) -%}
{% if column.family == "boolean" %}{{ x }} = 'true'
{%- elif column.family == "integer" %}{{ sql.as_integer(x) }}
{%- elif column.type | like("VARCHAR.*") %}LEFT({{ x }}, 255)
{%- elif column.type == "LONGBLOB" %}UNHEX(LEFT({{ x }}, 1000000))
{%- elif column.type is in ["BIT", "BIGINT UNSIGNED"] %}CAST({{ x }} AS UNSIGNED)
{%- elif column.type == sql.timestamp -%}
CAST(IF({{ x }} LIKE '%+00', FROM_UNIXTIME(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', REPLACE({{ x }}, '+00', '')) * 0.000001), {{ x }}) AS {{ column.type }})
{%- elif column.family in ["number", "date"] %}CAST({{ x }} AS {{ column.type }})
{%- else %}{{ x }}
{%- endif %}
{%- endmacro %}

{% macro parse_number(x) -%}
CASE WHEN {{ x }} REGEXP '^[-+]?([0-9]{1,40}[.]?[0-9]{0,40}|[.][0-9]{1,40})([eE][-+]?[0-9]{1,2})?$' THEN {{ sql.as_double(x) }} END
{%- endmacro %}

{% macro _hash(x) %}CAST(UNHEX(SHA2({{ x }}, 256)) AS BINARY(32)){% endmacro %}

{# A derived table gets no index on long text. #}
{% macro join_key(x) %}{{ _hash(x) }}{% endmacro %}

{# MySQL 9.5 does not see that a hash of a grouped column is the same in its group. #}
{% set group_key = "MAX({})" %}

{% set carriage_return = "_utf8mb4 X'0d'" %}

{% macro concat(parts) %}CONCAT({{ parts | join(", ") }}){% endmacro %}

{% macro differs(a, b) %}NOT {{ a }} <=> {{ b }}{% endmacro %}

{# The error for an overflow quotes the expression, and so the message. #}
{% macro fail(message, unknown) %}EXP(999 + LENGTH(CONCAT_WS('', {{ message | literal }}, {{ unknown }}))){% endmacro %}

{% macro fingerprint(values) -%}
{{ _hash("CONCAT_WS(',', " ~ values | numbered("QUOTE({})") | join(", ") ~ ")") }}
{%- endmacro %}

{% macro row_hash(values) %}CAST(CONV(LEFT(HEX({{ sql.fingerprint(values) }}), 15), 16, 10) AS SIGNED){% endmacro %}

{% macro character_length(x) %}CHAR_LENGTH({{ x }}){% endmacro %}

{% macro fenced(select, width) %}
{{ select }}    UNION ALL SELECT NULL{{ ", NULL" * (width - 1) }} FROM DUAL WHERE 0
{% endmacro %}

{% macro rows(names, rows) -%}
(
{% for row in rows %}
{% set first = loop.first %}
    {{ "UNION ALL " if not first }}SELECT {% for value in row %}{{ sql.exact(value | literal) if value is string and first else value | literal }}{{ " AS " ~ names[loop.index0] if first }}{{ ", " if not loop.last }}{% endfor %}

{% endfor %}
)
{%- endmacro %}

{# ---- Statements ---- #}

{% macro current_schema() %}SELECT DATABASE(){% endmacro %}

{% macro lock(key) %}SELECT GET_LOCK({{ key | literal }}, 1e7){% endmacro %}

{% macro unlock(key) %}SELECT RELEASE_LOCK({{ key | literal }}){% endmacro %}

{% macro is_unlocked(key) %}SELECT IS_FREE_LOCK({{ key | literal }}){% endmacro %}

{% macro kill(session) %}KILL {{ session }}{% endmacro %}

{% macro limits() %}SELECT @@sql_safe_updates, @@sql_select_limit LIMIT 1{% endmacro %}

{% macro set_limits(safe_updates, rows) %}SET sql_safe_updates = {{ safe_updates }}, sql_select_limit = {{ rows }}{% endmacro %}

{% macro with_scratch_engine(definition) %}{{ definition }}{% endmacro %}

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

{# A small table's rows in a variable, which unlike a temporary table one query can read twice. #}
{% macro hold(name, table, columns) -%}
SET @{{ name }} = (
    SELECT IF(COUNT(*) = 0, '[]', JSON_ARRAYAGG(JSON_ARRAY({{ columns | map(attribute="name") | map("quote") | join(", ") }}))) FROM {{ table }}
)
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

{% macro create_table(table, select, mark) -%}
CREATE TABLE {{ table | quote }} ENGINE = InnoDB COMMENT = {{ mark | literal }} AS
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

{% macro update_from(table, select, assignments, condition) -%}
UPDATE {{ table | quote }} STRAIGHT_JOIN (
{{ select }}
) AS nbsql_fresh
SET {% for name, value in assignments %}{{ name | quote }} = {{ value }}{{ ", " if not loop.last }}{% endfor %}

WHERE {{ condition }}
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

{% macro stored_columns(table) -%}
SELECT column_name, column_comment, extra LIKE '%auto_increment%' OR COALESCE(generation_expression, '') <> ''
FROM information_schema.columns WHERE {{ _is(table) }}
ORDER BY ordinal_position
{%- endmacro %}

{% macro tables_tied_to(table) -%}
SELECT DISTINCT table_name FROM information_schema.key_column_usage WHERE {{ _is(table, "referenced_") }}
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
