{# Where Spark differs from default.sql. #}

{% set text = "STRING" %}
{% set timestamp = "TIMESTAMP_NTZ" %}

{# A window over all rows would move them to one executor. #}
{% set row_number = "monotonically_increasing_id()" %}

{% macro readable(x, column) -%}
{{ "(" ~ x ~ " COLLATE UTF8_BINARY)" if column.type | like("string collate .*") else x }}
{%- endmacro %}

{% set naive_times = "date|timestamp_ntz" %}

{% macro utc_text(x) -%}
(CAST(timestampadd(MICROSECOND, unix_micros({{ x }}), TIMESTAMP_NTZ'1970-01-01 00:00:00') AS STRING) || '+00')
{%- endmacro %}

{# A time that names no zone is in the session's, which a view keeps from when it was made. #}
{% macro respelled_time(x, habits, instant) -%}
{{ "COALESCE(" ~ sql.utc_text("TRY_CAST(" ~ x ~ " AS TIMESTAMP_LTZ)") ~ ", " ~ x ~ ")" if instant else x }}
{%- endmacro %}

{% macro rough_count_distinct(x) %}approx_count_distinct({{ x }}){% endmacro %}

{# CEIL gives a BIGINT, which is too narrow. #}
{% macro ceil_of_negative(x) %}({{ x }} - ({{ x }}) % 1){% endmacro %}

{% macro small(aliases) %}{% if aliases %} /*+ BROADCAST({{ aliases | join(", ") }}) */{% endif %}{% endmacro %}

{# A join on one number is quicker than on text. With =, the text would be part of its key. #}
{% macro same_key(a, b) %}xxhash64({{ a }}) = xxhash64({{ b }}) AND {{ a }} >= {{ b }} AND {{ a }} <= {{ b }}{% endmacro %}

{# Grouping, sorting and joining one partition takes no shuffle, each of which is a job. #}
{% macro in_one_piece(table) %}(SELECT /*+ COALESCE(1) */ * FROM {{ table }}){% endmacro %}

{% macro level_map(feature_id, value) -%}
map_from_entries(collect_list(STRUCT(level, {{ value }})) FILTER (WHERE feature_id = {{ feature_id }}))
{%- endmacro %}

{% macro struct(names) %}STRUCT({{ names | join(", ") }}){% endmacro %}

{% macro fail(message, unknown) %}raise_error({{ message | literal }}){% endmacro %}

{% macro row_hash(values) %}shiftrightunsigned(xxhash64({{ sql.fingerprint(values) }}), 1){% endmacro %}

{% macro digest(x) %}CAST(conv(LEFT(sha2({{ x }}, 256), 15), 16, 10) AS BIGINT){% endmacro %}

{% macro listed(x) %}array_join(sort_array(collect_list({{ x }})), ', '){% endmacro %}

{% macro fingerprint(values) %}to_json(struct({% for x in values %}{{ x }} AS v{{ loop.index }}{{ ", " if not loop.last }}{% endfor %})){% endmacro %}

{% macro order_of(values) -%}
sort_array(transform(array({{ values | join(", ") }}), (x, i) -> struct(x, i + 1 AS number)), false).number
{%- endmacro %}

{% macro rank_in(order, number, count) %}CAST(array_position({{ order }}, {{ number }}) AS INTEGER){% endmacro %}

{% set whole_match = "$0" %}

{% macro replace_matches(x, pattern, new) %}regexp_replace({{ x }}, {{ pattern | literal }}, {{ new | literal }}){% endmacro %}

{% macro split_words(x) %}split(lower({{ sql.in_pairs(x) }}), {{ sql.not_a_word | literal }}){% endmacro %}

{% macro each_of(array) %}explode({{ array }}){% endmacro %}

{# Nothing promises that two readers of a CTE see the same row numbers. #}
{% macro document_key(x) %}sha2({{ x }}, 256){% endmacro %}
{% set documents_share_keys = true %}
{% set materialized = "" %}

{% macro heaviest_words(weight, condition, count) -%}
array_join(slice(sort_array(collect_list(struct(-({{ weight }}) AS lightness, word)) FILTER (WHERE {{ condition }})), 1, {{ count }}).word, ', ')
{%- endmacro %}
