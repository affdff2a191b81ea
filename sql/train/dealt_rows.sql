{# The rows, each with a fold and a turn that no other has. #}
{% from "tally/_rows.sql" import hashed, label_key %}
{% from "train/_dealing.sql" import in_turn, quotient, unit_size %}
{% set names = columns | join(", ") %}
SELECT
    {{ names }},
    {{ in_turn("ROW_NUMBER", "label_key", buckets) }} AS turn,
    {{ in_turn("DENSE_RANK", "label_key", buckets) }} % {{ folds }} AS fold
{% if twins.are_units %}
FROM {{ hashed(rows, columns, {"label_key": label_key(rows), "unit": row_hash}) }}
{% else %}
FROM (
{% filter fence %}
    SELECT {{ names }}, label_key, {{ unit_hash }} AS unit
    FROM (
        SELECT {{ names }}, label_key, row_hash, {{ quotient("place - 1", unit_size(twins, "copies")) }} AS number
        FROM (
            SELECT
                hashed.*,
                ROW_NUMBER() OVER (PARTITION BY row_hash ORDER BY {{ columns | list | last }} ASC) AS place,
                COUNT(*) OVER (PARTITION BY row_hash) AS copies
            FROM {{ hashed(rows, columns, {"label_key": label_key(rows), "row_hash": row_hash}) }}
        ) AS placed
    ) AS numbered
{% endfilter %}
) AS units
{% endif %}
