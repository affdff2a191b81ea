{# A version's classes, with each label as text and in its own type. #}
SELECT label, {{ sql.typed("label", label) }} AS value, row_count, weight, bias
FROM {{ sql.in_one_piece(tables.class_counts) }} AS learned
WHERE version_id = {{ version_id | literal }}
ORDER BY class_id ASC
