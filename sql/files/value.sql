{# One column of text, read as text, as a number or as another type. #}
{% from "files/_cells.sql" import trimmed, listed %}
{% set bare = trimmed(x) if is_padded else x %}
{% set text = "CASE WHEN " ~ bare ~ " NOT IN " ~ listed(missing) ~ " THEN " ~ bare ~ " END" if missing else x %}
{% if reading == "text" %}
{{ text }}
{% elif reading == "cast" %}
{# DuckDB hands a bare column's TRY_CAST to its CSV reader, which fails where it should give NULL. #}
TRY_CAST({{ text if missing else "NULLIF(" ~ x ~ ", '')" }} AS {{ type }})
{% else %}
{# What groups thousands is removed. translate() is slow, so it gets only what is left over. #}
{% set number = "replace(replace(" ~ text ~ ", '" ~ ("," if mark == "." else ".") ~ "', ''), ',', '.')" %}
COALESCE(
    TRY_CAST({{ number }} AS {{ type }}),
    TRY_CAST(translate({{ number }}, {{ "\u2212 '\u00a0\u202f\u2019" | literal }}, '-') AS {{ type }})
)
{% endif %}
