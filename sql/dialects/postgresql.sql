{# Where PostgreSQL differs from default.sql. #}

{% set double = "DOUBLE PRECISION" %}
{% set single = "REAL" %}

{% macro exact(x) %}CAST({{ x }} AS TEXT) COLLATE "C"{% endmacro %}

{# A NUMERIC can lie outside the range of a double, and casting it would then fail. #}
{% macro readable(x, column) -%}
{% if column.type == "numeric" -%}
CASE WHEN ABS({{ x }}) < 1e-300 THEN 0 WHEN ABS({{ x }}) > 1e300 AND ABS({{ x }}) < 'Infinity' THEN SIGN({{ x }}) * 1e300 ELSE {{ x }} END
{%- elif column.type == "bytea" %}({{ "\\x" | literal }} || encode({{ x }}, 'hex'))
{%- else %}{{ x }}{% endif %}
{%- endmacro %}

{# JSON has ISO dates under every DateStyle. #}
{% macro steady_time(x) %}replace(to_json({{ x }}) #>> '{}', 'T', ' '){% endmacro %}

{% macro utc_text(x) %}({{ sql.steady_time(x ~ " AT TIME ZONE 'UTC'") }} || CASE WHEN isfinite({{ x }}) THEN '+00' ELSE '' END){% endmacro %}

{% macro time_habits() -%}
SELECT current_setting('DateStyle'), current_setting('TimeZone'), to_char(now(), 'TZ'), to_char(now() + INTERVAL '6 months', 'TZ')
{%- endmacro %}

{# Where the levels do not tell, the session that makes the query says whether 01/02 began with the
   day. Its zone's own abbreviations mean that zone, which CAST would not conclude for IST or CST. #}
{% macro respelled_time(x, habits, instant) -%}
{% set style, zone, now, later = habits %}
{% set iso = "regexp_replace(regexp_replace(" ~ x ~ ", '^([0-9]{2})[.]([0-9]{2})[.]([0-9]{4})', " ~ "\\3-\\2-\\1" | literal
    ~ "), '^([0-9]{2})[-/]([0-9]{2})[-/]([0-9]{4})', " ~ ("\\3-\\2-\\1" if "DMY" in style else "\\3-\\1-\\2") | literal ~ ")" %}
CASE WHEN {{ x }} ~ ' [A-Z]+$' AND regexp_replace({{ x }}, '.* ', '') IN ({{ now | literal }}, {{ later | literal }})
{#- #} THEN {{ sql.utc_text("(CAST(regexp_replace(" ~ iso ~ ", ' [A-Z]+$', '') AS timestamp) AT TIME ZONE " ~ zone | literal ~ ")") }}
{#- #} WHEN {{ x }} ~ ' [0-9]{2}:[0-9:.]+( [0-9]{4})? ?([-+][0-9:]+|[A-Z]{3,5})$' THEN {{ sql.utc_text("CAST(" ~ iso ~ " AS timestamptz)") }}
{#- #} WHEN {{ x }} ~ '^([0-9]{2}[-/.][0-9]{2}[-/.][0-9]{4}|[A-Z][a-z]{2} .*:)' THEN {{ sql.date_level(sql.steady_time("CAST(" ~ iso ~ " AS timestamp)")) }} ELSE {{ x }} END
{%- endmacro %}

{# A column under a view cannot change its type. That of an export is not known. #}
{% macro retyped(columns, source) %}
{% for each in columns %}
{% if not each.column.type %}
    WHEN pg_typeof(r.{{ each.column.name | quote }}) = ANY (CAST('{int2,int4,int8,numeric,float4,float8}' AS regtype[])) THEN {{ sql.fail(each.message, "LEFT(current_user, 0)") }}
{% endif %}
{% for name, value in each.settings.items() %}
    WHEN current_setting('{{ name }}') <> {{ value | literal }} THEN {{ sql.fail("nbsql: this view needs the setting " ~ name ~ " = " ~ value, "LEFT(current_user, 0)") }}
{% endfor %}
{% endfor %}
{% endmacro %}

{# A float's text is rounded where extra_float_digits is below 1, and to_char() is not. This is
   the exponent form with the fewest digits that read back as x. #}
{% macro _scientific(x, type, fewest, most) -%}
CASE
{%- for count in range(fewest, most) %}
{% set text = "to_char(" ~ x ~ ", '9." ~ "9" * (count - 1) ~ "EEEE')" %}
 WHEN {{ "ABS(" ~ x ~ ") < 1.79769313486231e308 AND " if type != "REAL" }}CAST({{ text }} AS {{ type }}) = {{ x }} THEN {{ text }}
{%- endfor %} ELSE to_char({{ x }}, '9.{{ "9" * (most - 1) }}EEEE') END
{%- endmacro %}

{% set _is_exact = "CAST(current_setting('extra_float_digits') AS INTEGER) > 0" %}

{% macro single_digits(x) %}{{ _scientific(x, "REAL", 6, 9) }}{% endmacro %}

{# What the session would write if it wrote floats in full. #}
{% macro _in_full(x, plain_below) -%}
{% set double = sql.as_double(x) %}
{% set text = "CASE WHEN pg_typeof(" ~ x ~ ") = CAST('real' AS regtype) THEN " ~ sql.single_digits(x) ~ " ELSE " ~ _scientific(double, sql.double, 15, 17) ~ " END" %}
CASE WHEN {{ x }} = 0 OR (ABS({{ x }}) >= 1e-4 OR ABS({{ x }}) = CAST(1e-4 AS REAL)) AND ABS({{ x }}) < CASE WHEN {{ x }} = ROUND({{ x }}) THEN {{ plain_below }} ELSE 1e15 END
{#- #} THEN CAST(trim_scale(CAST({{ text }} AS NUMERIC)) AS TEXT) ELSE regexp_replace(LTRIM({{ text }}), '[.]?0*e', 'e') END
{%- endmacro %}

{% macro _is_numeric(x) %}pg_typeof({{ x }}) = CAST('numeric' AS regtype){% endmacro %}

{% macro digits(x) -%}
{{ sql.exact("CASE WHEN " ~ _is_exact ~ " OR " ~ _is_numeric(x) ~ " THEN CAST(" ~ x ~ " AS TEXT) ELSE " ~ _in_full(x, "1e15") ~ " END") }}
{%- endmacro %}

{% macro number_level(x) -%}
CASE WHEN {{ _is_exact }} OR {{ _is_numeric(x) }} AND ABS({{ x }}) < 1e37 AND {{ x }} = ROUND({{ x }}) THEN {{ sql.usual_number_level(x) }}
{#- #} WHEN {{ sql.is_finite(x) }} THEN {{ sql.exact(_in_full(x, "1e37")) }} END
{%- endmacro %}

{# A float's cast to NUMERIC keeps only 6 or 15 digits. #}
{% macro whole(x) %}CAST(CAST({{ x }} AS TEXT) AS NUMERIC(38, 0)){% endmacro %}

{# From a bare column's statistics, the planner would expect a label for every row that is scored. #}
{% macro typed(x, column) %}CAST({{ x }} || '' AS {{ column.type }}){% endmacro %}

{% macro parse_number(x) -%}
CASE WHEN {{ x }} ~ '^[-+]?([0-9]{1,40}[.]?[0-9]{0,40}|[.][0-9]{1,40})([eE][-+]?[0-9]{1,2})?$' THEN {{ sql.as_double(x) }} END
{%- endmacro %}

{% macro same_level(stored, x) %}LEFT({{ stored }}, 200) = LEFT({{ x }}, 200) AND {{ stored }} = {{ x }}{% endmacro %}

{% macro fail(message, unknown) %}CAST(CONCAT({{ message | literal }}, {{ unknown }}) AS INTEGER){% endmacro %}

{# Unlike IS NOT DISTINCT FROM, this can be hashed. #}
{% macro fingerprint(values) %}{{ sql.exact("ROW(" ~ values | join(", ") ~ ")") }}{% endmacro %}

{% macro row_hash(values) %}(hashtextextended({{ sql.fingerprint(values) }}, 0) & 9223372036854775807){% endmacro %}

{% macro row_key(x, family) %}{{ x }}{% endmacro %}

{# For a join, the planner would sooner scan the table than look up a hundredth of it. #}
{% macro is_among(values, select, is_indexed) -%}
({{ values | join(", ") }}) {{ "= ANY (ARRAY(" ~ select ~ "))" if is_indexed and values | length == 1 else "IN (" ~ select ~ ")" }}
{%- endmacro %}

{# Without a seed, it would fold the upper half into the lower. #}
{% macro integer_hash(x) %}hashint8extended({{ x }}, CAST({{ x }} AS BIGINT) >> 32){% endmacro %}

{% macro digest(x) %}CAST(CAST('x' || encode(sha256(convert_to({{ x }}, 'UTF8')), 'hex') AS BIT(60)) AS BIGINT){% endmacro %}

{% macro order_of(values) -%}
ARRAY(SELECT CAST(ROW_NUMBER() OVER (ORDER BY x DESC) AS INTEGER) FROM unnest(ARRAY[{{ values | join(", ") }}]) WITH ORDINALITY AS listed (x, number) ORDER BY number)
{%- endmacro %}

{% macro rank_in(order, number, count) %}{{ order }}[{{ number }}]{% endmacro %}

{% set code_point = "\\U{:08x}" %}
{% set whole_match = "\\&" %}

{# [:alnum:] leaves out fractions, superscripts and other numerals that are no decimal digits. #}
{% set not_a_word = "[^[:alnum:]_" ~
    "\\u00b2-\\u00b3\\u00b9\\u00bc-\\u00be\\u09f4-\\u09f9\\u0b72-\\u0b77\\u0bf0-\\u0bf2\\u0c78-\\u0c7e" ~
    "\\u0d58-\\u0d5e\\u0d70-\\u0d78\\u0f2a-\\u0f33\\u1369-\\u137c\\u16ee-\\u16f0\\u17f0-\\u17f9\\u19da" ~
    "\\u2070\\u2074-\\u2079\\u2080-\\u2089\\u2150-\\u2182\\u2185-\\u2189\\u2460-\\u249b\\u24ea-\\u24ff" ~
    "\\u2776-\\u2793\\u2cfd\\u3007\\u3021-\\u3029\\u3038-\\u303a\\u3192-\\u3195\\u3220-\\u3229" ~
    "\\u3248-\\u324f\\u3251-\\u325f\\u3280-\\u3289\\u32b1-\\u32bf\\ua6e6-\\ua6ef\\ua830-\\ua835" ~ "]+" %}

{% macro has_match(x, pattern) %}{{ x }} ~ {{ pattern | literal }}{% endmacro %}

{# ICU knows every script, whatever the server's locale. ASCII is much faster without it, and with
   few matches to replace. #}
{% macro split_words(x) -%}
CASE WHEN octet_length(convert_to({{ x }}, 'UTF8')) = length({{ x }})
    THEN string_to_array(regexp_replace(lower({{ x }} COLLATE "C"), '[^a-z0-9_ ]+', ' ', 'g'), ' ')
    ELSE regexp_split_to_array(lower(({{ sql.in_pairs(x) }}) COLLATE "und-x-icu"), {{ sql.not_a_word | literal }}) COLLATE "C"
END
{%- endmacro %}

{% macro array_distinct(x) %}ARRAY(SELECT DISTINCT unnest({{ x }})){% endmacro %}

{# The planner does not conclude this from GROUP BY. Expecting each join to multiply the rows,
   it would spend seconds compiling a view's query even for a small table. Without the sort, a nested
   loop would seem to start sooner than a hash join, and be chosen for a lookup of any size. #}
{% macro unique_by(select, names, by_class) -%}
SELECT * FROM (SELECT DISTINCT ON ({{ names | join(", ") }}{{ ", class_id" if by_class }}) * FROM (
        {{ select }}
        ) AS levels) AS levels ORDER BY 1 DESC
{%- endmacro %}

{# Parallel workers would compute a cross join's aggregate anew for every row. #}
{% macro join_one(relation, alias, x) -%}
LEFT JOIN {{ relation }} AS {{ alias }} ON {{ alias }}.zero = 0 * num_nulls({{ x }})
{%- endmacro %}

{% set not_materialized = "NOT MATERIALIZED " %}

{# Joins no row, and so changes none, but the planner expects `count` rows for each. #}
{% macro join_phantoms(count) -%}
LEFT JOIN ({{ "SELECT n > 0 AS is_there FROM generate_series(1, %d) AS n WHERE current_user IS NULL" | format(count) | fence }}) AS phantoms ON TRUE
{%- endmacro %}

{% set phantom = "phantoms.is_there" %}

{# Always true, but the planner expects each of its parts to keep a third of the rows. #}
{% macro seldom_expected(x, parts) -%}
{% for n in range(parts) %}num_nulls({{ x }}) + {{ n }} >= 0{{ " AND " if not loop.last }}{% endfor %}
{%- endmacro %}

{# The planner compiles by a query's cost. It expects a LIMIT that it cannot read to keep a tenth of
   the rows, and those to come from the first part of a union, which here has none. #}
{% macro uncompiled(select, names) -%}
SELECT * FROM (SELECT * FROM (
SELECT {% for name in names %}NULL AS {{ name | quote }}{{ ", " if not loop.last }}{% endfor %} FROM generate_series(1, 100000) WHERE current_user IS NULL
UNION ALL (
{{ select }}
)
{% for _ in range(3) %}
LIMIT (SELECT CAST(NULL AS BIGINT)){{ ") AS unlimited" if not loop.last }}
{% endfor %}
{%- endmacro %}
