{# The different numbers of times that a row is there, modulo a number. #}
{% from "tally/_rows.sql" import hashed %}
SELECT DISTINCT SUM(observations) % {{ modulus }} AS copies
FROM {{ hashed(rows, {}, {"row_hash": row_hash, "observations": observations}) }}
GROUP BY row_hash
