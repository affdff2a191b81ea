{# How many rows have no label. #}
SELECT COUNT(*) FROM {{ source }} AS r WHERE COALESCE(TRIM({{ actual }}), '') = ''
