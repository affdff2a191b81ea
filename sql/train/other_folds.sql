{# The value counts of all folds but one. Each label begins with its fold's number. #}
SELECT feature_id, level, second_level, SUBSTR(label, {{ prefix | length + 1 }}) AS label, row_count, weight
FROM {{ value_counts }} AS counts
WHERE SUBSTR(label, 1, {{ prefix | length }}) <> {{ prefix | literal }}
