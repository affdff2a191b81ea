{# One column of text, read as text, as a number or as another type. #}
{% from "sources/files/_cells.sql" import trimmed, listed %}
{% set bare = trimmed(x) if is_padded else x %}
{% set text = "CASE WHEN " ~ bare ~ " NOT IN " ~ listed(missing) ~ " THEN " ~ bare ~ " END" if missing else x %}
{% macro read_as(type) -%}
{% if reading == "cast" %}
{# DuckDB hands a bare column's TRY_CAST to its CSV reader, which fails where it should give NULL. #}
TRY_CAST({{ text if missing else "NULLIF(" ~ x ~ ", '')" }} AS {{ type }})
{%- else %}
{# What groups thousands is removed. translate() is slow, so it gets only what is left over. #}
{% set number = "replace(replace(" ~ text ~ ", '" ~ ("," if mark == "." else ".") ~ "', ''), ',', '.')" %}
COALESCE(
    TRY_CAST({{ number }} AS {{ type }}),
    TRY_CAST(translate({{ number }}, {{ "\u2212 '\u00a0\u202f\u2019" | literal }}, '-') AS {{ type }})
)
{%- endif %}
{%- endmacro %}
{% if reading == "text" %}
{{ text }}
{% elif strict %}
{# A cast would round a fraction and cut off a time of day. #}
CASE
    WHEN {{ read_as(type) }} = {{ read_as({"BIGINT": "DOUBLE", "DATE": "TIMESTAMP"}.get(type, type)) }}
{% if reading == "number" %}
{% set groups = "," if mark == "." else "[.]" %}
        AND NOT regexp_matches({{ bare }}, '{{ groups }}([0-9]{0,2}($|[^0-9])|[0-9]{4})|^[-+]?0?{{ groups }}|[{{ mark }}].*{{ groups }}')
{% endif %}
    THEN {{ read_as(type) }}
    WHEN lower({{ text }}) NOT IN {{ listed(no_number) }}{{ " AND regexp_matches(" ~ x ~ ", '[0-9]')" if has_words }}
    THEN error('nbsql: "' || {{ x }} || {{ ('" in the column "' ~ name ~ '" is not as its values were, so make this view again') | literal }})
END
{% else %}
{{ read_as(type) }}
{% endif %}
