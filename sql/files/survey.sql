{# How the cells of each column are spelled, leaving out those that have its `usual` spelling. #}
{% from "files/_cells.sql" import trimmed, listed, local_date, is_filler %}
{% macro is_usual(x, spelling) -%}
{% if spelling == "whole" %}CAST(TRY_CAST({{ x }} AS BIGINT) AS VARCHAR) = {{ x }} AND strlen({{ x }}) < 19
{%- elif spelling == "point" %}TRY_CAST({{ x }} AS DOUBLE) IS NOT NULL
{%- elif spelling in ("word", "mixed") %}{{ x }} >= 'A' AND {{ x }} NOT IN {{ listed([""] + markers | list) }} AND NOT contains({{ x }}, chr(10))
{%- elif spelling == "date" %}CAST(TRY_CAST({{ x }} AS DATE) AS VARCHAR) = {{ x }}
{%- elif spelling == "timestamp" %}CAST(TRY_CAST({{ x }} AS TIMESTAMP) AS VARCHAR) = {{ x }}
{%- elif spelling == "region" %}{{ x }} <> 'NA' AND regexp_full_match({{ x }}, {{ patterns[spelling] | literal }})
{%- elif spelling in patterns %}regexp_full_match({{ x }}, {{ patterns[spelling] | literal }})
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
    SELECT is_filler, unnest(range({{ columns | length }})) AS position, unnest(texts) AS text
    FROM unusual
    WHERE is_filler OR list_count(texts) > 0
),
texts AS (
    SELECT
        CASE WHEN NOT is_filler THEN position END AS position,
        CASE WHEN is_filler THEN '' ELSE {{ trimmed("text") }} END AS text,
        COUNT(*) AS n
    FROM cells
    WHERE CASE WHEN is_filler THEN position = 0 ELSE text IS NOT NULL END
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
{% if cells.delimiter == "\t" or (cells.delimiter and cells.names | length > 2) %}
        {# Two stray quotes make one cell of all the rows between them. #}
        WHEN contains(text, chr(10))
            AND len(string_split(split_part(text, chr(10), 2), {{ cells.delimiter | literal }})) = {{ cells.names | length }}
            AND {{ cells.names | length }} > 1 THEN 'rows'
{% endif %}
        WHEN NOT regexp_matches(text, '\pN') THEN 'word'
        WHEN regexp_matches(text, '^\d{4}-\d\d-\d\d') AND TRY_CAST(text AS TIMESTAMP) IS NOT NULL THEN CASE
            WHEN length(text) = 10 THEN 'date'
            WHEN regexp_full_match(text, '.{10}[ T][\d:.]+') THEN 'timestamp'
            ELSE 'local_date'
        END
        WHEN regexp_full_match(text, '\w{1,4}[-/. ]\w{1,3}[-/., ]+\d{1,4}( [\d:]+)?')
            AND {{ local_date("text") }} IS NOT NULL THEN 'local_date'
        ELSE 'mixed'
    END AS spelling,
    CAST(SUM(n) AS BIGINT) AS cells,
    COUNT(*) AS different,
    MIN(text) AS example
FROM texts
GROUP BY 1, 2
