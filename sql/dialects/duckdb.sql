{# Where DuckDB differs from default.sql. #}

{% set text = "VARCHAR" %}

{% macro exact(x) %}CAST({{ x }} AS VARCHAR) COLLATE "C"{% endmacro %}

{# Short text would be grouped as 16-byte integers, which are hashed anew for every row. #}
{% macro to_bytes(x) %}encode({{ x }}){% endmacro %}

{% macro from_bytes(x) %}{{ sql.exact("decode(" ~ x ~ ")") }}{% endmacro %}

{% macro merges_levels() %}SELECT current_setting('default_collation') <> ''{% endmacro %}

{% set naive_times = "DATE|TIME|TIMESTAMP(_[MN]?S)?" %}

{% macro utc_text(x) -%}
CASE WHEN isfinite({{ x }}) THEN CAST(make_timestamp(epoch_us({{ x }})) AS VARCHAR) || '+00' ELSE CAST({{ x }} AS VARCHAR) END
{%- endmacro %}

{% macro respelled_time(x, habits, instant) -%}
COALESCE(CASE WHEN regexp_matches({{ x }}, ' [0-9:.]+[-+][0-9:]+$') THEN {{ sql.utc_text("TRY_CAST(" ~ x ~ " AS TIMESTAMPTZ)") }} END, {{ x }})
{%- endmacro %}

{% macro is_finite(x) %}isfinite({{ x }}){% endmacro %}

{# One comparison is quicker than two. #}
{% macro is_outside(x, low, high) %}ABS({{ x }} - ({{ low }} + {{ high }}) / 2) > ({{ high }} - {{ low }}) / 2{% endmacro %}

{# A double's cast to DECIMAL loses digits above 2^53. #}
{% macro whole(x) %}CAST({{ x }} AS HUGEINT){% endmacro %}

{% macro rough_count_distinct(x) %}approx_count_distinct({{ x }}){% endmacro %}

{% macro fail(message, unknown) %}error({{ message | literal }}){% endmacro %}

{% macro fingerprint(values) %}row({{ values | join(", ") }}){% endmacro %}

{% macro same_fingerprint(a, b) %}{{ a }} IS NOT DISTINCT FROM {{ b }}{% endmacro %}

{% macro row_hash(values) %}CAST(hash(hash({{ values | join(", ") }})) >> 1 AS BIGINT){% endmacro %}

{% macro digest(x) %}CAST('0x' || LEFT(sha256({{ x }}), 15) AS BIGINT){% endmacro %}

{# Its rows come in any order, which changes a sum of doubles and not one of integers. #}
{% macro sum_over(x, partition) %}(SUM(CAST({{ x }} * 1e18 AS BIGINT)) OVER ({{ partition }}) / 1e18){% endmacro %}

{# An inner join on small integers needs no hashing. #}
{% set certain_join = "JOIN" %}

{# The planner may guess that a filtered source has a few rows, and would then build a hash table
   of them for every lookup. This adds none, but is guessed to add a million. #}
{% macro as_large(select) -%}
{{ select }}
    UNION ALL BY NAME
    SELECT 0 AS _row FROM range(1000000), (SELECT 1 FROM nbsql_classes WHERE log_prior > 1e300) AS none
{%- endmacro %}

{% macro level_map(feature_id, value) -%}
map_from_entries(list((level, {{ value }})) FILTER (feature_id = {{ feature_id }}))
{%- endmacro %}

{% macro struct(names) %}struct_pack({{ names | join(", ") }}){% endmacro %}

{% macro order_of(values) %}list_grade_up(list_grade_up([{{ values | join(", ") }}], 'DESC'), 'ASC'){% endmacro %}

{% macro rank_in(order, number, count) %}CAST({{ order }}[{{ number }}] AS INTEGER){% endmacro %}

{% macro byte_length(x) %}strlen({{ x }}){% endmacro %}

{% macro has_match(x, pattern) %}regexp_matches({{ x }}, {{ pattern | literal }}){% endmacro %}

{# A list's items have lost their text's collation. #}
{% macro each_of(array) %}unnest({{ array }}) COLLATE "C"{% endmacro %}

{# Faster than regexp_extract_all. #}
{% macro split_words(x) -%}
string_split({{ sql.replace_matches("lower(" ~ sql.in_pairs(x) ~ ")", sql.not_a_word, " ") }}, ' ')
{%- endmacro %}
