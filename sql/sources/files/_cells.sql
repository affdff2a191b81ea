{# What the survey of a file and the reading of its values must agree on. #}

{# Spaces, tabs, line ends, no-break spaces and the NULs that pad fixed-width exports. #}
{% macro trimmed(x) %}trim({{ x }}, ' ' || chr(9) || chr(10) || chr(13) || chr(160) || chr(0)){% endmacro %}

{% macro listed(texts) %}({{ texts | map("literal") | join(", ") }}){% endmacro %}

{# A row that is empty or repeats the header. In a table of one column, either may be a value. #}
{% macro is_filler(cells) -%}
{% if cells.typed is not none or cells.names | length == 1 %}
FALSE
{%- else %}
CASE
    WHEN c0 >= '!'{% if cells.header %} AND c0 <> {{ cells.header[0] | literal }}{% endif %} THEN FALSE
    ELSE replace(concat({{ cells.names | join(", ") }}), ' ', '') IN {{ listed(["", cells.header | join | replace(" ", "")]) }}
END
{%- endif %}
{%- endmacro %}
