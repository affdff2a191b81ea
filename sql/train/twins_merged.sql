{# One row for each set of equal ones, with all their weight and observations. The weight is the
   last of the columns. #}
{% from "tally/_rows.sql" import hashed %}
{% set names = columns | list %}
SELECT {{ names | join(", ") }}, row_hash, observations
FROM (
    SELECT
        {{ names[:-1] | join(", ") }}, row_hash,
        SUM({{ names[-1] }}) OVER (PARTITION BY row_hash) AS {{ names[-1] }},
        {{ sql.as_integer("SUM(observations) OVER (PARTITION BY row_hash)") }} AS observations,
        ROW_NUMBER() OVER (PARTITION BY row_hash ORDER BY row_hash ASC) AS place
    FROM {{ hashed(rows, columns, {"row_hash": row_hash, "observations": observations}) }}
) AS twins
WHERE place = 1
