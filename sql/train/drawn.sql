{# About `keep` of the rows. Every class and every set of equal rows gives its share, and the same
   one whatever order the rows come in. Buckets sort side by side. #}
{% from "tally/_rows.sql" import hashed %}
SELECT {{ columns | join(", ") }}
FROM (
    SELECT
        {{ columns | join(", ") }},
        ROW_NUMBER() OVER (PARTITION BY row_hash % {{ buckets }} ORDER BY label_hash ASC, row_hash ASC) + row_hash % {{ buckets }} * 7919 AS turn
    FROM {{ hashed(rows, columns, {"label_hash": label_hash, "row_hash": row_hash}) }}
) AS dealt
WHERE turn * {{ keep }} % {{ rows.size }} < {{ keep }}
