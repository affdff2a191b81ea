{# The same, for an engine that cannot give each row a LIMIT of its own. #}
SELECT {{ columns | join(", ") }}{{ ", _rank" if choice.top }}
FROM (
    SELECT {{ columns | join(", ") }}, ROW_NUMBER() OVER (PARTITION BY _row {{ best_first }}) AS _rank
    FROM {{ previous }} AS r
) AS r
WHERE _rank {{ "<= %d" % choice.top if choice.top else "= 1" }}
