{# Splits each row's observations among the folds, as dealing them one by one would.

   Up to 15 units are dealt one by one. Of more, a few lots are dealt and the rest is shared out
   evenly. With lots * lot_size^2 = units, each fold's count varies as much as it would have. #}
{% from "tally/_rows.sql" import label_key %}
{% from "train/_dealing.sql" import in_turn, quotient, unit_size %}
{% set names = columns | list %}
{% set kept = names | join(", ") ~ ", label_key, row_hash, observations" %}
{% set numbers = [] %}
{% for number in range(15) %}{{ numbers.append([1, number]) or "" }}{% endfor %}
{% for number in range(folds) %}{{ numbers.append([0, number]) or "" }}{% endfor %}
WITH nbsql_units AS (
    SELECT
{% for name, expression in columns.items() %}
        {{ expression }} AS {{ name }},
{% endfor %}
        {{ label_key(rows) }} AS label_key, row_hash, observations,
        {{ quotient("observations", unit_size(twins, "observations")) }} AS units
    FROM {{ source }} AS r
),
nbsql_lot_sizes AS (
    SELECT {{ kept }}, units, CASE WHEN units < 16 THEN 1 ELSE {{ sql.as_integer("FLOOR(SQRT(units / 4e0))") }} END AS lot_size
    FROM nbsql_units
),
nbsql_lots AS (
    SELECT {{ kept }}, units, lot_size, {{ quotient("units", "lot_size * lot_size") }} AS lots
    FROM nbsql_lot_sizes
),
nbsql_parts AS (
{% filter fence %}
    SELECT
        {{ kept }}, is_lot, number,
        {{ unit_hash }} AS unit,
        {{ quotient("observations", "units") }} * CASE is_lot WHEN 1 THEN lot_size ELSE {{ quotient("units - lots * lot_size + number", folds) }} END AS part
    FROM nbsql_lots
    JOIN {{ sql.rows(["is_lot", "number"], numbers) }} AS numbers
        ON CASE is_lot WHEN 1 THEN number < lots ELSE units - lots * lot_size + number >= {{ folds }} END
{% endfilter %}
)
SELECT
    {{ names[:-1] | join(", ") }},
    {{ names[-1] }} / observations * part AS {{ names[-1] }},
    row_hash,
    part AS observations,
    CASE is_lot WHEN 1 THEN {{ in_turn("ROW_NUMBER", "label_key", buckets, "is_lot, ") }} ELSE row_hash % {{ folds }} + number END % {{ folds }} AS fold
FROM nbsql_parts
