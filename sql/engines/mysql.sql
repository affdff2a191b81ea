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

{# An InnoDB row holds only about 200 columns of text. #}
{% macro with_scratch_engine(definition) -%}
{% set choice = "ENGINE = MyISAM " if definition.count(",\n") > 150 else "" %}
{{ choice ~ definition if definition.startswith("AS") else definition ~ " " ~ choice }}
{%- endmacro %}

{# Without TEMPORARY, this would commit. #}
{% macro drop_scratch(name) %}DROP TEMPORARY TABLE IF EXISTS {{ name }}{% endmacro %}

{% macro create_view(view, select, security="DEFINER") -%}
CREATE OR REPLACE SQL SECURITY {{ security }} VIEW {{ view | quote }} AS
{{ select }}
{%- endmacro %}

{% macro create_table(table, select, mark) -%}
CREATE TABLE {{ table | quote }} COMMENT = {{ mark | literal }} AS
{{ select }}
{%- endmacro %}

{% macro mark_table(table, mark) %}{% endmacro %}

{% macro add_column(table, column, mark) -%}
ALTER TABLE {{ table | quote }} ADD COLUMN {{ column.name | quote }} {{ column.type }}
{%- if column.type | like("LONGTEXT|VARCHAR.*") %} CHARACTER SET utf8mb4{% endif %}
{%- if mark %} COMMENT {{ mark | literal }}{% endif %}
{%- endmacro %}

{% macro retype_column(table, column) -%}
ALTER TABLE {{ table | quote }} MODIFY COLUMN {{ column.name | quote }} {{ column.type }}
{%- if column.family == "text" %} CHARACTER SET utf8mb4{% endif %}
{%- endmacro %}

{# One statement, so that the name is never without a table. #}
{% macro swap(table, retired, staging) -%}
RENAME TABLE {{ table | quote }} TO {{ retired | quote }}, {{ staging | quote }} TO {{ table | quote }}
{%- endmacro %}

{% macro drop_leftover(kind, table) %}DROP {{ kind | upper }} IF EXISTS {{ table | quote }}{% endmacro %}

{% macro mark_column(table, column, mark) %}{% endmacro %}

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

{% macro marked_columns(table, mark) -%}
SELECT column_name FROM information_schema.columns WHERE column_comment = {{ mark | literal }} AND {{ _is(table) }}
{%- endmacro %}

{% macro view_security(view) %}SELECT security_type FROM information_schema.views WHERE {{ _is(view) }}{% endmacro %}

{# Scratch tables that outlast their session, each with the name that its maker holds a lock on. #}
{% macro leftovers(schema) -%}
SELECT table_name, CASE table_type WHEN 'VIEW' THEN 'view' ELSE 'table' END, LEFT(table_name, 30)
FROM information_schema.tables
WHERE table_schema = {{ schema | literal }} AND table_type IN ('BASE TABLE', 'VIEW')
    AND CONVERT(table_name USING utf8mb4) REGEXP '^nbsql_scratch_[0-9a-f]{16}(_old|_own)?$'
{%- endmacro %}
