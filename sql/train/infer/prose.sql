{# What a column's first values look like, on average. #}
{% from "tally/_rows.sql" import from_rows %}
{% set shortenings = "abcdefghijklmnopqrstuvwxyz" | numbered("LENGTH(x) - LENGTH(REPLACE(x, ' {}', '_'))") %}
SELECT
    AVG(LENGTH(x) - LENGTH(REPLACE(x, ' ', ''))) AS spaces,
    AVG({{ shortenings | added }}) AS spaces_before_lower_case,
    AVG({{ sql.character_length("x") }}) AS characters,
    AVG({{ sql.byte_length("x") }}) AS bytes
FROM (
    SELECT REPLACE(TRIM(SUBSTR({{ text }}, 1, 300)), '  ', '') AS x
    {{ from_rows(rows.where(text ~ " <> ''")) }}
    LIMIT 1000
) AS first_values
