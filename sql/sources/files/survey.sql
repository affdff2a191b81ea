{# How the cells of each column are spelled, leaving out those that have its `usual` spelling. #}
{% from "sources/files/_cells.sql" import trimmed, listed, is_filler %}
{% set timestamp = "'[0-9-]{10}[ T][0-9:.]+'" %}
{% set zoned = "'[0-9-]{10}[ T][0-9:.]+ ?(Z|UTC|[-+][0-9:]+)'" %}
{% macro is_usual(x, spelling) -%}
{% if spelling == "whole" %}CAST(TRY_CAST({{ x }} AS BIGINT) AS VARCHAR) = {{ x }} AND strlen({{ x }}) < 19
{%- elif spelling == "point" %}TRY_CAST({{ x }} AS DOUBLE) IS NOT NULL
{%- elif spelling in ("word", "mixed", "free") %}{{ x }} >= '{{ "!" if spelling == "free" else "A" }}' AND {{ x }}[-1] > ' '
            AND {{ x }} NOT IN {{ listed(markers | list + (totals | list if x == "c0" else [""])) }}
            AND NOT contains({{ x }}, chr(10)) AND NOT contains({{ x }}, chr(160))
{%- elif spelling == "date" %}CAST(TRY_CAST({{ x }} AS DATE) AS VARCHAR) = {{ x }}
{%- elif spelling == "timestamp" %}regexp_full_match({{ x }}, {{ timestamp }}) AND TRY_CAST({{ x }} AS TIMESTAMP) IS NOT NULL
{%- elif spelling == "local_date" %}regexp_full_match({{ x }}, {{ patterns[spelling] | literal }}) OR regexp_full_match({{ x }}, {{ zoned }})
{%- elif spelling == "region" %}{{ x }} <> 'NA' AND regexp_full_match({{ x }}, {{ patterns[spelling] | literal }})
{%- elif spelling in patterns and spelling != "total" %}regexp_full_match({{ x }}, {{ patterns[spelling] | literal }})
{%- else %}FALSE
{%- endif %}
{%- endmacro %}
WITH file_rows AS (
    SELECT *, {{ is_filler(cells) }} AS is_filler
    FROM {{ cells.source }}
{% if limit %}
    LIMIT {{ limit }}
{% endif %}
),
unusual AS (
    SELECT is_filler, [
{% for column in columns %}
{% if usual %}
        CASE WHEN {{ is_usual(column, usual[column]) }} THEN NULL ELSE {{ column }} END,
{% else %}
        COALESCE({{ column }}, ''),
{% endif %}
{% endfor %}
    ] AS texts
    FROM file_rows
),
cells AS (
    SELECT is_filler, unnest(range({{ columns | length }})) AS position, unnest(texts) AS cell
    FROM unusual
    WHERE is_filler OR list_count(texts) > 0
),
texts AS (
    SELECT
        CASE WHEN NOT is_filler THEN position END AS position,
        CASE WHEN is_filler THEN '' ELSE {{ trimmed("cell") }} END AS text,
        COUNT(*) AS n,
        bool_or(cell <> {{ trimmed("cell") }}) AS is_padded
    FROM cells
    WHERE CASE WHEN is_filler THEN position = 0 ELSE cell IS NOT NULL END
    GROUP BY 1, 2
)
SELECT
    COALESCE([{{ columns | map("literal") | join(", ") }}][position + 1], 'filler') AS name,
    CASE
        WHEN text = '' THEN 'blank'
        WHEN text IN {{ listed([""] + markers | list) }} THEN 'marker'
        WHEN lower(text) IN {{ listed(no_number) }} THEN 'no_number'
{% for spelling, pattern in patterns.items() %}
        WHEN regexp_full_match(text, {{ pattern | literal }}) THEN '{{ spelling }}'
{% endfor %}
{% if cells.delimiter and cells.names | length > (2 if cells.delimiter == "," else 1) %}
        {# Two stray quotes make one cell of all the rows between them. #}
        WHEN contains(text, chr(10))
            AND len(string_split(text, {{ cells.delimiter | literal }})) - 1
                = (len(string_split(text, chr(10))) - 1) * {{ cells.names | length - 1 }} THEN 'rows'
{% endif %}
        WHEN NOT regexp_matches(text, '[0-9\x{FF10}-\x{FF19}]') THEN 'word'
        WHEN regexp_matches(text, '^\d{4}-\d\d-\d\d($|[ T]\d\d:\d\d)') THEN CASE
            WHEN TRY_CAST(text AS TIMESTAMP) IS NULL THEN 'local_date'
            WHEN length(text) = 10 THEN 'date'
            WHEN regexp_full_match(text, {{ timestamp }}) THEN 'timestamp'
            ELSE 'local_date'
        END
        ELSE 'mixed'
    END AS spelling,
    CAST(SUM(n) AS BIGINT) AS cells,
    COUNT(*) AS different,
    MIN(text) AS example,
    bool_or(is_padded) AS is_padded
FROM texts
GROUP BY 1, 2
