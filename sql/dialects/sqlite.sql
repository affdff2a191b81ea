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

{# The plus keeps a column of text from being compared as text. #}
{% macro unchecked_number(x, family) %}+({{ x }}){% endmacro %}

{% macro distance(term, origin) -%}
CASE WHEN {{ term.unchecked }} BETWEEN -1e140 AND 1e140 THEN {{ term.unchecked }} WHEN ABS({{ term.number }}) < 1e140 THEN {{ term.number }} END - {{ origin }}
{%- endmacro %}

{# Its parser may round a decimal fraction the wrong way. #}
{% macro to_the_last_bit(value) -%}
{% set mantissa, exponent = frexp(value) %}
({{ (mantissa * 2 ** 53) | int }} * POW(2, {{ exponent - 53 }}))
{%- endmacro %}

{% macro groupable(x, family) %}{{ x }} COLLATE BINARY{% endmacro %}

{% macro level(x, family) -%}
{% if family == "boolean" %}CASE WHEN {{ x }} THEN 'true' WHEN NOT {{ x }} THEN 'false' END
{%- else -%}
CASE {% if family == "text" %}WHEN +({{ x }}) BETWEEN '' AND CHAR(1114111) THEN {{ x }} {% endif %}WHEN typeof({{ x }}) = 'blob' THEN quote({{ x }}) WHEN typeof({{ x }}) <> 'real' THEN CAST({{ x }} AS TEXT) WHEN {{ x }} = CAST({{ x }} AS INTEGER) THEN CAST(CAST({{ x }} AS INTEGER) AS TEXT) WHEN {{ sql.is_finite(x) }} THEN quote({{ x }}) END
{%- endif %}
{%- endmacro %}

{% macro digits(x) %}CASE typeof({{ x }}) WHEN 'real' THEN printf('%!.15g', {{ x }}) WHEN 'blob' THEN quote({{ x }}) ELSE {{ sql.exact(x) }} END{% endmacro %}

{# SQLite has no type for instants, but one that was loaded from a frame ends in its offset. #}
{% macro utc_text(x) -%}
{% set sign = "(19 + MAX(instr(substr(" ~ x ~ ", 20), '+'), instr(substr(" ~ x ~ ", 20), '-')))" %}
COALESCE(CASE WHEN {{ x }} GLOB '????-??-?? ??:??:??*[-+][0-9][0-9]*' THEN datetime(substr({{ x }}, 1, 19) || substr(substr({{ x }}, {{ sign }}) || ':00', 1, 6)) || substr({{ x }}, 20, {{ sign }} - 20) || '+00' END, {{ x }})
{%- endmacro %}

{% macro respelled_time(x, habits, instant) %}{{ sql.utc_text(x) if instant else x }}{% endmacro %}

{# A value of another type is at home in a column that mixes them, and not in one that has lost its own.
   Numbers sort before any text, and comparing is quicker than typeof(). #}
{% macro retyped(columns, source) %}
{% for each in columns if not each.takes_numbers %}
{% set x, family = "r." ~ each.column.name | quote, each.column.family %}
{% set is_number, is_text = "+" ~ x ~ " < ''", "+" ~ x ~ " >= '' AND typeof(" ~ x ~ ") = 'text'" %}
{% if family == "boolean" %}
{% set usual = sql.parse_boolean(x) ~ " IS NOT NULL" %}
{% set odd = x ~ " <> '' AND NOT " ~ usual %}
{% elif family.is_numeric %}
{% set usual = is_number %}
{% set odd = is_text ~ " AND TRIM(" ~ x ~ ") <> '' AND " ~ (sql.level(sql.parse_number(x), "number") ~ " IS NOT " ~ x if each.is_level else sql.parse_number(x) ~ " IS NULL") %}
{% elif family == "text" %}
{% set usual, odd = is_text, is_number %}
{% endif %}
{% if odd is defined %}
    WHEN {{ odd }} AND NOT EXISTS (SELECT 1 FROM {{ source }} AS r WHERE {{ usual }}) THEN {{ sql.fail(each.message, "substr(" ~ x ~ ", 1, 0)") }}
{% endif %}
{% endfor %}
{% endmacro %}

{% macro typed(x, column) -%}
{% if column.family == "boolean" %}{{ x }} = 'true'
{%- elif column.family.is_numeric -%}
CASE WHEN CAST({{ x }} AS NUMERIC) = {{ x }} THEN CAST({{ x }} AS {{ "REAL" if column.type | like("REAL|FLOA.*|DOUB.*") else "NUMERIC" }}) ELSE {{ x }} END
{%- else %}{{ x }}
{%- endif %}
{%- endmacro %}

{% macro trim_start(x, character) %}LTRIM({{ x }}, {{ character }}){% endmacro %}

{% macro trim_end(x, character) %}RTRIM({{ x }}, {{ character }}){% endmacro %}

{% macro greatest(values) %}MAX({{ values | join(", ") }}){% endmacro %}

{% macro least(values) %}MIN({{ values | join(", ") }}){% endmacro %}

{% macro differs(a, b) %}{{ a }} IS NOT {{ b }}{% endmacro %}

{% macro fail(message, unknown) %}json_extract('{}', {{ message | literal }} || COALESCE({{ unknown }}, '')){% endmacro %}

{# quote() alone would stop at a NUL character. #}
{% macro fingerprint(values) -%}
{% for some in values | batch(100) %}json_array({% for x in some %}CASE typeof({{ x }}) WHEN 'text' THEN hex({{ x }}) || '''' ELSE quote({{ x }}) END{{ ", " if not loop.last }}{% endfor %}){{ " || " if not loop.last }}{% endfor %}
{%- endmacro %}

{# SQLite has no hash function, so the connection is lent one. #}
{% macro digest(x) %}nbsql_hash({{ x }}){% endmacro %}

{% macro row_hash(values) %}{{ sql.digest(sql.fingerprint(values)) }}{% endmacro %}

{% macro first_digits(x) %}CASE WHEN {{ sql.is_finite(x) }} THEN printf('%.7g', {{ x }} + 0.0) END{% endmacro %}

{% macro utc_time(text) %}{{ text | literal }}{% endmacro %}

{# The plus keeps our column's affinity from ruling out their index. #}
{% macro is_absent(table, theirs, ours) -%}
NOT EXISTS (SELECT 1 FROM {{ table }} WHERE ({{ theirs | join(", ") }}) = ({{ ours | numbered("+({})") | join(", ") }}))
{%- endmacro %}

{% macro listed(x) %}group_concat({{ x }}, ', '){% endmacro %}

{# A text with one character for each. #}
{% macro order_of(values) -%}
(SELECT group_concat(CHAR(column1), '') FROM (SELECT column1 FROM (VALUES {% for x in values %}({{ loop.index }}, {{ x }}){{ ", " if not loop.last }}{% endfor %}) ORDER BY column2 DESC))
{%- endmacro %}

{% macro rank_in(order, number, count) %}instr({{ order }}, CHAR({{ number }})){% endmacro %}

{% macro byte_length(x) %}LENGTH(CAST({{ x }} AS BLOB)){% endmacro %}

{% macro fenced(select, width) -%}
{{ select | trim }}
    UNION ALL SELECT NULL{{ ", NULL" * (width - 1) }} WHERE 0
{%- endmacro %}

{% macro rows(names, rows) -%}
(SELECT {% for name in names %}column{{ loop.index }} AS {{ name }}{{ ", " if not loop.last }}{% endfor %} FROM ({{ sql.values(rows) }}))
{%- endmacro %}
