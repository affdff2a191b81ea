{# How many rows repeat a key or have none. This is quicker than finding one of them. #}
SELECT COUNT(*) - COUNT(DISTINCT {{ key }}) FROM {{ source }} AS r
