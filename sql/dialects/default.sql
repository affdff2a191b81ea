{# Every expression that differs between engines, in its most common form. Each engine's file
   overrides what it must. Templates and Python reach the result as `sql.<name>`. #}

{# ---- What has no common form ---- #}

{# (message, unknown): stops the query. `unknown` is any NULL that the planner cannot foresee. #}
{% set fail = none %}
{# (values): one value that is equal for two rows exactly when all of these are, NULLs included. #}
{% set fingerprint = none %}
{# (values): a whole number from 0 up, that is the same for rows with the same values. #}
{% set row_hash = none %}
{# (x): the first 60 bits of a text's SHA-256, as a whole number. #}
{% set digest = none %}
{# (x): a hash of a whole number, if summing those is much quicker than a join. #}
{% set integer_hash = none %}
{# (x): an instant as text, in UTC. #}
{% set utc_text = none %}
{# (x, habits, instant): a time's level as it is spelled today. Other text stays. #}
{% set respelled_time = none %}
{# (values): one value that holds their order. (order, number, count): the rank of the value
   at that place, from 1 for the largest. #}
{% set order_of, rank_in = none, none %}
{# (x): the array of a text's words, if the engine can split it. #}
{% set split_words = none %}
{# (feature_id, value), (names): an aggregate from level to value, and a struct, if it has maps. #}
{% set level_map, struct = none, none %}
{# (select, width): a query that is not merged into the one around it, if that takes a union. #}
{% set fenced = none %}
{# For an engine with lateral plans, whose planner needs steering: (count): a join to no rows, of
   which it expects so many; a column of those; (x, parts): a condition that always holds. #}
{% set join_phantoms, phantom, seldom_expected = none, none, none %}

{# ---- Types ---- #}

{% set double = "DOUBLE" %}
{% set single = "FLOAT" %}
{% set integer = "BIGINT" %}
{% set text = "TEXT" %}
{% set timestamp = "TIMESTAMP" %}

{# The type that holds a column of a file or frame, whose own type is DuckDB's. #}
{% macro loaded_type(column) -%}
{% if column.family == "integer" %}{{ sql.integer }}
{%- elif column.type is in ["FLOAT", "DOUBLE"] %}{{ sql.double }}
{%- elif column.family == "number" %}{{ column.type if column.type | like("DECIMAL.*") else "DECIMAL(38,0)" }}
{%- elif column.type is in ["BOOLEAN", "DATE"] %}{{ column.type }}
{%- elif column.type | like("TIMESTAMP(_[MN]?S)?") %}{{ sql.timestamp }}
{%- else %}{{ sql.text }}
{%- endif %}
{%- endmacro %}

{% macro loaded_columns(columns) -%}
(
{% for column in columns %}
    {{ column.name | quote }} {{ sql.loaded_type(column) }}{{ "," if not loop.last }}
{% endfor %}
)
{%- endmacro %}

{# ---- Expressions ---- #}

{# A source's column, in a form that the macros below can take. #}
{% macro readable(x, column) %}{{ x }}{% endmacro %}

{# Text that is grouped and compared by its characters alone, whatever the column's collation. #}
{% macro exact(x) %}CAST({{ x }} AS {{ sql.text }}){% endmacro %}

{% macro as_double(x) %}CAST({{ x }} AS {{ sql.double }}){% endmacro %}

{# A column of numbers or booleans as a double. #}
{% macro number(x, family) -%}
{% if family == "boolean" %}CASE WHEN {{ x }} THEN {{ sql.as_double(1) }} WHEN NOT {{ x }} THEN 0 END
{%- elif family == "null" %}{{ sql.as_double("NULL") }}
{%- else %}{{ sql.as_double(x) }}
{%- endif %}
{%- endmacro %}

{# The same where it lies between two numbers, in the form that is quickest to read. #}
{% macro unchecked_number(x, family) %}{{ sql.number(x, family) }}{% endmacro %}

{# A double as a literal that the engine reads without any rounding. #}
{% macro to_the_last_bit(value) %}{{ value | literal }}{% endmacro %}

{% macro is_finite(x) %}ABS({{ x }}) <= 1.7976931348623157e308{% endmacro %}

{% macro is_outside(x, low, high) %}{{ x }} NOT BETWEEN {{ low }} AND {{ high }}{% endmacro %}

{% macro finite(x) %}CASE WHEN {{ sql.is_finite(x) }} THEN {{ x }} END{% endmacro %}

{# x - shift, for summing and squaring. Where overflow and underflow are errors, a huge x stands
   as `largest`, NaN is left out, and a tiny shift keeps the result from being tinier still. #}
{% macro shifted(x, shift, largest) -%}
{% if dialect.raises_on_overflow -%}
CASE WHEN ABS({{ x }}) < {{ largest | literal }} THEN {{ x }} - ({{ shift | literal }}) WHEN {{ sql.is_finite(x) }} THEN {{ largest | literal }} END
{%- else %}{{ x }}{% if shift %} - ({{ shift | literal }}){% endif %}
{%- endif %}
{%- endmacro %}

{# A Quadratic's number less `origin`, if that can be squared and summed. #}
{% macro distance(term, origin) %}CASE WHEN ABS({{ term.number }}) < 1e140 THEN {{ term.number }} - {{ origin }} END{% endmacro %}

{# Which of the bins (low, high] holds x, counting from 0. #}
{% macro bin(x, edges) -%}
CASE WHEN {{ sql.is_finite(x) }} THEN {{ _bisect(x, edges, 0) }} END
{%- endmacro %}

{% macro _bisect(x, edges, first) -%}
{% set half = edges | length // 2 %}
{% if edges -%}
CASE WHEN {{ x }} <= {{ edges[half] | literal }} THEN {{ _bisect(x, edges[:half], first) }} ELSE {{ _bisect(x, edges[half + 1:], first + half + 1) }} END
{%- else %}{{ first }}{% endif %}
{%- endmacro %}

{# The value at a place in a list, which counts from `first`. It is found by halving. #}
{% macro nth(number, values, first) -%}
{% set half = values | length // 2 %}
{% if half -%}
CASE WHEN {{ number }} < {{ first + half }} THEN {{ sql.nth(number, values[:half], first) }} ELSE {{ sql.nth(number, values[half:], first + half) }} END
{%- else %}{{ values[0] }}{% endif %}
{%- endmacro %}

{# A column in a form whose GROUP BY keeps its levels apart. #}
{% macro groupable(x, family) -%}
{{ x if family in ["integer", "number", "boolean"] else sql.exact(x) }}
{%- endmacro %}

{# Text from a dictionary in the form that is quickest to group, and back. #}
{% macro to_bytes(x) %}{{ x }}{% endmacro %}

{% macro from_bytes(x) %}{{ x }}{% endmacro %}

{% macro has_label(label, blanks) -%}
{{ dialect.level(label) }} {{ "NOT IN (" ~ blanks | map("literal") | join(", ") ~ ")" if blanks else "IS NOT NULL" }}
{%- endmacro %}

{# The text that stands for a groupable value. NULL where the value is missing. #}
{% macro level(x, family) -%}
{% if family == "integer" %}{{ sql.exact(x) }}
{%- elif family == "boolean" %}CASE WHEN {{ x }} THEN 'true' WHEN NOT {{ x }} THEN 'false' END
{%- elif family == "number" %}{{ sql.number_level(x) }}
{%- elif family == "date" %}{{ sql.date_level(x) }}
{%- else %}{{ x }}
{%- endif %}
{%- endmacro %}

{# 3.0 is the level 3. Going through text makes the REAL 0.1 and the DECIMAL 0.10 the level 0.1. #}
{% macro usual_number_level(x) -%}
CASE WHEN ABS({{ x }}) < 1e37 AND {{ x }} = ROUND({{ x }}) THEN {{ sql.exact(sql.whole(x)) }}
{#- #} WHEN {{ sql.is_finite(x) }} THEN {{ sql.exact(sql.as_double(sql.exact(x))) }} END
{%- endmacro %}

{% set number_level = usual_number_level %}

{# A number as text, with the same digits in every session. #}
{% macro digits(x) %}{{ sql.exact(x) }}{% endmacro %}

{# A stored level as this version of the engine spells it, if it is a fraction. #}
{% macro respelled_fraction(x) -%}
CASE WHEN {{ x }} LIKE '%.%' THEN COALESCE({{ sql.level(sql.parse_number(x), "number") }}, {{ x }}) ELSE {{ x }} END
{%- endmacro %}

{# A date or time without a zone, in a form whose text is the same in every session. #}
{% macro steady_time(x) %}{{ x }}{% endmacro %}

{# The query for what respelled_time() must know about the session. Empty for nothing. #}
{% macro time_habits() %}{% endmacro %}

{# Whether this session would merge the levels of format 0001. Empty where none does. #}
{% macro merges_levels() %}{% endmacro %}

{# The pattern of the types of dates and timestamps without a zone, for retyped(). #}
{% set naive_times = "" %}

{# WHEN clauses that stop a query once a source's columns have other types. #}
{% macro retyped(columns, source) %}
{% for each in columns %}
    WHEN NOT {{ sql.has_match("typeof(r." ~ each.column.name | quote ~ ")", "(?i)^(" ~ each.types ~ ")$") }} THEN {{ sql.fail(each.message, "NULL") }}
{% endfor %}
{% endmacro %}

{# One spelling of a time's text: no zeros at the end of a fraction, and midnight as its date. #}
{% macro date_level(x) -%}
{% set trimmed = "CASE WHEN " ~ x ~ " LIKE '%:__.%0' AND " ~ x ~ " NOT LIKE '%.%+%' AND " ~ x ~ " NOT LIKE '%.%-%' THEN " ~ sql.trim_end(sql.trim_end(x, "'0'"), "'.'") ~ " ELSE " ~ x ~ " END" %}
CASE WHEN {{ trimmed }} LIKE '____-__-__ 00:00:00' THEN SUBSTR({{ x }}, 1, 10) ELSE {{ trimmed }} END
{%- endmacro %}

{% macro trim_start(x, character) %}TRIM(LEADING {{ character }} FROM {{ x }}){% endmacro %}

{% macro trim_end(x, character) %}TRIM(TRAILING {{ character }} FROM {{ x }}){% endmacro %}

{# A double that holds a 4-byte float, such as 0.10000000149011612, as the 0.1 that it stood for. #}
{% macro from_single(x) -%}
{% set single = "CAST(" ~ x ~ " AS " ~ sql.single ~ ")" %}
CASE WHEN ABS({{ x }}) NOT BETWEEN 1e-37 AND 1e37 THEN {{ x }} WHEN {{ sql.as_double(single) }} = {{ x }} THEN {{ sql.as_double(sql.single_digits(single)) }} ELSE {{ x }} END
{%- endmacro %}

{% macro single_digits(x) %}{{ sql.exact(x) }}{% endmacro %}

{# A double's first digits, which are the same after it has been a 4-byte float or a decimal. #}
{% macro first_digits(x) -%}
CASE WHEN ABS({{ x }}) < 1e-37 THEN '0' WHEN ABS({{ x }}) < 1e37 THEN {{ sql.exact("CAST(" ~ x ~ " AS " ~ sql.single ~ ")") }} END
{%- endmacro %}

{% macro utc_time(text) %}CAST({{ text | literal }} AS {{ sql.timestamp }}){% endmacro %}

{% macro whole(x) %}CAST({{ x }} AS DECIMAL(38, 0)){% endmacro %}

{# A label's text, back in the type that it had. #}
{% macro typed(x, column) %}CAST({{ x }} AS {{ column.type }}){% endmacro %}

{# The number that a text spells, or NULL. #}
{% macro parse_number(x) %}TRY_CAST({{ x }} AS {{ sql.double }}){% endmacro %}

{% macro parse_boolean(x) -%}
CASE WHEN LOWER({{ x }}) IN ('true', 't', '1') THEN TRUE WHEN LOWER({{ x }}) IN ('false', 'f', '0') THEN FALSE END
{%- endmacro %}

{# A value as an explanation shows it. #}
{% macro for_people(x, family) -%}
{% if family == "number" or (family == "integer" and not dialect.typed_columns) -%}
CASE WHEN ABS({{ x }}) < 1e15 AND {{ x }} = ROUND({{ x }}) THEN {{ sql.exact(sql.as_integer(x)) }} WHEN {{ sql.is_finite(x) }} THEN {{ sql.digits(x) }} END
{%- else %}{{ sql.level(sql.groupable(x, family), family) }}{% endif %}
{%- endmacro %}

{% macro or_else(x, value) %}COALESCE({{ x }}, {{ value | literal }}){% endmacro %}

{# A real level that is spelled like the marker gets a star, and so stays apart from it. #}
{% macro level_or_missing(x) -%}
CASE WHEN {{ x }} >= {{ MISSING | literal }} AND {{ x }} < {{ (MISSING ~ "+") | literal }} THEN {{ sql.concat([x, "'*'"]) }} ELSE {{ sql.or_else(x, MISSING) }} END
{%- endmacro %}

{% macro byte_length(x) %}OCTET_LENGTH({{ x }}){% endmacro %}

{% macro character_length(x) %}LENGTH({{ x }}){% endmacro %}

{% macro respelled(x, spellings) -%}
CASE {{ x }}{% for old, new in spellings.items() %} WHEN {{ old | literal }} THEN {{ new | literal }}{% endfor %} ELSE {{ x }} END
{%- endmacro %}

{% macro as_integer(x) %}CAST({{ x }} AS {{ sql.integer }}){% endmacro %}

{# A level in a form that a derived table can be joined on quickly. #}
{% macro join_key(x) %}{{ x }}{% endmacro %}

{% macro same_key(a, b) %}{{ a }} = {{ b }}{% endmacro %}

{# A column in its own type, with text told apart whatever its collation. #}
{% macro distinct_values(x, family) %}{{ sql.groupable(x, family) if family == "text" else x }}{% endmacro %}

{# The same for a key's column, in a form that an index can serve. #}
{% set row_key = distinct_values %}

{# Whether no row of a FROM item has these values. #}
{% macro is_absent(table, theirs, ours) -%}
NOT EXISTS (SELECT 1 FROM {{ table }} WHERE {% for x in theirs %}{{ x }} = {{ ours[loop.index0] }}{{ " AND " if not loop.last }}{% endfor %})
{%- endmacro %}

{% macro is_among(values, select, is_indexed) %}({{ values | join(", ") }}) IN ({{ select }}){% endmacro %}

{# The pattern of a GROUP BY column, as join_key() can take it. #}
{% set group_key = "{}" %}

{# Compares a stored level in a way that its index serves. #}
{% macro same_level(stored, x) %}{{ stored }} = {{ x }}{% endmacro %}

{% macro differs(a, b) %}{{ a }} IS DISTINCT FROM {{ b }}{% endmacro %}

{% macro same_fingerprint(a, b) %}{{ a }} = {{ b }}{% endmacro %}

{% macro greatest(values) %}GREATEST({{ values | join(", ") }}){% endmacro %}

{% macro least(values) %}LEAST({{ values | join(", ") }}){% endmacro %}

{% set carriage_return = "CHR(13)" %}

{% macro concat(parts) %}({{ parts | join(" || ") }}){% endmacro %}

{# EXP of a number that is at most 0, without an underflow error. #}
{% macro exp(x) -%}
{% if dialect.raises_on_overflow %}CASE WHEN {{ x }} > -700 THEN EXP({{ x }}) ELSE 0e0 END
{%- else %}EXP({{ x }}){% endif %}
{%- endmacro %}

{# A probability that can be multiplied without an underflow error. #}
{% macro not_tiny(x) %}{{ "CASE WHEN " ~ x ~ " > 1e-30 THEN " ~ x ~ " ELSE 0e0 END" if dialect.raises_on_overflow else x }}{% endmacro %}

{# A window's sum of numbers from 0 to 1. Identical rows must get identical sums, or they would
   not tie when they are ranked. #}
{% macro sum_over(x, partition) %}SUM({{ x }}) OVER ({{ partition ~ " ORDER BY _class ASC ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING" if partition }}){% endmacro %}

{% macro ceil_of_negative(x) %}CEIL({{ x }}){% endmacro %}

{% macro square(x) %}CASE WHEN ABS({{ x }}) < 1e-154 THEN 0e0 ELSE ({{ x }}) * ({{ x }}) END{% endmacro %}

{% macro rough_count_distinct(x) %}COUNT(DISTINCT {{ x }}){% endmacro %}

{# An aggregate: texts in order, with commas between them. #}
{% macro listed(x) %}string_agg({{ x }}, ', ' ORDER BY {{ x }} ASC){% endmacro %}

{% set row_number = "ROW_NUMBER() OVER ()" %}

{# Goes around a query that has one row for each value of these columns, and perhaps each class. #}
{% macro unique_by(select, names, by_class) %}{{ select }}{% endmacro %}

{# A join in which every row has a partner. A LEFT JOIN keeps the source as the outer loop. #}
{% set certain_join = "LEFT JOIN" %}

{# Joins an aggregate's one row, which has the column `zero`. `x` lists columns of the other side. #}
{% macro join_one(relation, alias, x) %}CROSS JOIN {{ relation }} AS {{ alias }}{% endmacro %}

{# For a small CTE that is read twice, where keeping its rows would rule out parallel workers. #}
{% set not_materialized = "" %}

{# Goes around a query with few rows, whose expressions take longer to compile than to run. #}
{% macro uncompiled(select, names) %}{{ select }}{% endmacro %}

{# Goes around a query whose rows are to stream past the joins that follow. #}
{% macro as_large(select) %}{{ select }}{% endmacro %}

{# A small table as a FROM item that is not worth spreading over workers. #}
{% macro in_one_piece(table) %}{{ table }}{% endmacro %}

{# A hint that these joined relations are small. #}
{% macro small(aliases) %}{% endmacro %}

{# Literal rows as a relation. #}
{% macro rows(names, rows) -%}
(SELECT * FROM ({{ sql.values(rows) }}) AS literal_rows ({{ names | join(", ") }}))
{%- endmacro %}

{% macro values(rows) -%}
VALUES{% for row in rows %}{{ "\n        " if row | length > 1 else " " }}({{ row | map("literal") | join(", ") }}){{ "," if not loop.last }}{% endfor %}
{%- endmacro %}

{# ---- Text, on engines that can split it ---- #}

{# Chinese characters and kana, as the inside of a bracket expression. #}
{% macro _ideographs() -%}
{% for first, last in [(0x3005, 0x3007), (0x3041, 0x30ff), (0x3400, 0x9fff), (0xf900, 0xfaff), (0xff66, 0xff9f), (0x20000, 0x323af)] %}
{{ sql.code_point.format(first) }}-{{ sql.code_point.format(last) }}
{%- endfor %}
{%- endmacro %}

{% set code_point = "\\x{{{:x}}}" %}
{% set whole_match = "\\0" %}
{% set not_a_word = "[^\\p{L}\\p{N}_]+" %}

{# Turns a run ABC of them into "A AB BC C", whose single characters are no words. #}
{% macro in_pairs(x) -%}
{% set one, found = "[" ~ _ideographs() ~ "]", sql.whole_match %}
{% set apart = sql.replace_matches(x, one ~ "+", " " ~ found ~ " ") %}
CASE WHEN {{ sql.has_match(x, one) }} THEN {{ sql.replace_matches(apart, one, found ~ " " ~ found) }} ELSE {{ x }} END
{%- endmacro %}

{% macro replace_matches(x, pattern, new) %}regexp_replace({{ x }}, {{ pattern | literal }}, {{ new | literal }}, 'g'){% endmacro %}

{% macro has_match(x, pattern) %}regexp_like({{ x }}, {{ pattern | literal }}){% endmacro %}

{# The array of what a bag counts. Strings too short to be words are in it, and in no model. #}
{% macro words(bag, x) -%}
{% if bag.once -%}
CASE WHEN {{ x }} IS NOT NULL THEN array_append({{ sql.array_distinct(sql.split_words(x)) }}, {{ DOCUMENT | literal }}) END
{%- else %}{{ sql.split_words(x) }}{% endif %}
{%- endmacro %}

{% macro array_distinct(x) %}array_distinct({{ x }}){% endmacro %}

{% macro each_of(array) %}unnest({{ array }}){% endmacro %}

{# What ties a row's words to the row, and the keyword that keeps it the same for both. #}
{% macro document_key(x) %}{{ sql.row_number }}{% endmacro %}
{% set documents_share_keys = false %}
{% set materialized = "MATERIALIZED " %}

{# An aggregate: the words that meet a condition with the largest weight, as one text. #}
{% macro heaviest_words(weight, condition, count) -%}
array_to_string((array_agg(word ORDER BY {{ weight }} DESC, word ASC) FILTER (WHERE {{ condition }}))[1:{{ count }}], ', ')
{%- endmacro %}

{# Sets columns of `table` from the matching row of `select`, which is called nbsql_fresh. #}
{% macro update_from(table, select, assignments, condition) -%}
UPDATE {{ table | quote }}
SET {% for name, value in assignments %}{{ name | quote }} = {{ value }}{{ ", " if not loop.last }}{% endfor %}

FROM (
{{ select }}
) AS nbsql_fresh
WHERE {{ condition }}
{%- endmacro %}
