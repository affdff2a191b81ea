{# How many rows are there how often, modulo a number. #}
{% from "tally/_rows.sql" import hashed %}
SELECT copies, COUNT(*) AS row_count
FROM (
    SELECT SUM(observations) % {{ modulus }} AS copies
    FROM {{ hashed(rows, {}, {"row_hash": row_hash, "observations": observations}) }}
    GROUP BY row_hash
) AS equal_rows
GROUP BY copies
