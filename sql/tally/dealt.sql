{# The rows, each with a turn. Dealing by it spreads every class and every set of identical rows
   evenly, and in the same way whatever order the rows come in. Buckets sort side by side. #}
{% from "tally/_rows.sql" import from_rows %}
SELECT *
FROM (
    SELECT
        {{ columns | join(", ") }},
        ROW_NUMBER() OVER (PARTITION BY row_hash % {{ buckets }} ORDER BY label_hash, row_hash) + row_hash % {{ buckets }} * 7919 AS turn
    FROM (
{% filter fence %}
        SELECT
{% for name, expression in columns.items() %}
            {{ expression }} AS {{ name }},
{% endfor %}
            {{ label_hash }} AS label_hash,
            {{ row_hash }} AS row_hash
        {{ from_rows(rows) }}
{% endfilter %}
    ) AS hashed
) AS dealt
{% if keep < rows.size %}
WHERE turn * {{ keep }} % {{ rows.size }} < {{ keep }}
{% endif %}
