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
{% set zone = "IF(" ~ offset ~ " <> '', LEFT(CONCAT(" ~ offset ~ ", ':00'), 6), " ~ habits[0] | literal ~ ")" %}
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

{# MariaDB reckons with 22 characters for a double, which can take 34. #}
{% macro digits(x) %}{{ sql.exact("CAST(" ~ x ~ " AS CHAR(70))") }}{% endmacro %}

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

{# A derived table gets no index on long text. A text shorter than a hash stands for itself. #}
{% macro join_key(x) %}LEFT(IF(LENGTH({{ x }}) < 32, CAST({{ x }} AS BINARY), {{ _hash(x) }}), 32){% endmacro %}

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

{% macro row_key(x, family) %}{{ sql.join_key(sql.exact(x)) if family == "text" else sql.join_key(x) if family == "other" else x }}{% endmacro %}

{# Only a scalar subquery is sure to use an index. Without one, it would scan anew for each row. #}
{% macro is_absent(table, theirs, ours) -%}
{% if "SHA2(" not in theirs | join -%}
(SELECT 1 FROM {{ table }} WHERE ({{ theirs | join(", ") }}) = ({{ ours | join(", ") }}) LIMIT 1) IS NULL
{%- else -%}
({{ ours | join(", ") }}) NOT IN (SELECT {{ theirs | join(", ") }} FROM {{ table }} WHERE {{ theirs | numbered("{} IS NOT NULL") | join(" AND ") }})
{%- endif %}
{%- endmacro %}

{% set materialized = "" %}

{% macro digest(x) %}CAST(CONV(LEFT(SHA2({{ x }}, 256), 15), 16, 10) AS SIGNED){% endmacro %}

{% macro listed(x) %}GROUP_CONCAT({{ x }} ORDER BY {{ x }} SEPARATOR ', '){% endmacro %}

{# A byte for each, since GROUP_CONCAT() stops at 1,024. A byte names one of 250, so each 250 get a
   list of their own, in which the others are 255. #}
{% macro order_of(values) -%}
{% set count = values | length %}
(SELECT CONCAT(
{%- for block in range(count // 250 + 1) -%}
LEFT(GROUP_CONCAT(CHAR(IF(number DIV 250 = {{ block }}, number MOD 250, 255)) ORDER BY {{ sql.nth("number", values, 1) }} DESC SEPARATOR ''), {{ count }}){{ ", " if not loop.last }}
{%- endfor %}) FROM {{ sql.rows(["number"], range(1, count + 1) | batch(1)) }} AS numbers)
{%- endmacro %}

{% macro rank_in(order, number, count) -%}
LOCATE(CHAR({{ number }} MOD 250), {{ order }}, {{ number }} DIV 250 * {{ count }} + 1) - {{ number }} DIV 250 * {{ count }}
{%- endmacro %}

{% macro character_length(x) %}CHAR_LENGTH({{ x }}){% endmacro %}

{% macro fenced(select, width) -%}
{{ select | trim }}
    UNION ALL SELECT NULL{{ ", NULL" * (width - 1) }} FROM DUAL WHERE 0
{%- endmacro %}

{% macro rows(names, rows) -%}
(
{% for row in rows %}
{% set first = loop.first %}
    {{ "UNION ALL " if not first }}SELECT {% for value in row %}{{ sql.exact(value | literal) if value is string and first else value | literal }}{{ " AS " ~ names[loop.index0] if first }}{{ ", " if not loop.last }}{% endfor %}

{% endfor %}
)
{%- endmacro %}

{% macro update_from(table, select, assignments, condition) -%}
UPDATE {{ table | quote }} STRAIGHT_JOIN (
{{ select }}
) AS nbsql_fresh
SET {% for name, value in assignments %}{{ name | quote }} = {{ value }}{{ ", " if not loop.last }}{% endfor %}

WHERE {{ condition }}
{%- endmacro %}
