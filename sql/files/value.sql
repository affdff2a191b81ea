{# One column of text, read as text, as a number or as another type. #}
{% from "files/_cells.sql" import trimmed, listed, local_date %}
{% set missing = ["", ] + markers | reject("eq", "NA" if reading == "text" and keeps_na else none) | list %}
{% set text %}CASE WHEN {{ trimmed(x) }} NOT IN {{ listed(missing) }} THEN {{ trimmed(x) }} END{% endset %}
{% if reading == "text" %}
{{ text }}
{% elif reading == "cast" and type == "TIMESTAMP" %}
COALESCE({{ local_date(text) }}, TRY_CAST({{ text }} AS TIMESTAMP))
{% elif reading == "cast" %}
TRY_CAST({{ text }} AS {{ type }})
{% elif is_plain %}
TRY_CAST({{ x }} AS {{ type }})
{% else %}
{# The minus sign and the decimal mark are replaced, and what groups thousands is removed. #}
{% set old = "\u2212" ~ mark ~ ("," if mark == "." else ".") ~ " '\u00a0\u202f\u2019" %}
TRY_CAST(translate({{ text }}, {{ old | literal }}, '-.') AS {{ type }})
{% endif %}
