{# The start of a file. #}
SELECT * FROM {{ source }} LIMIT {{ limit }}
