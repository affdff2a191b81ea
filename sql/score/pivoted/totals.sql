{# The winner, and the sum of all classes' odds against it. #}
SELECT
    {{ carried }}
    {{ odds | added }} AS _total,
    {{ winner }} AS _class
FROM {{ previous }} AS r
