{# The numeric features that add to a score, and whether their classes share one origin. #}
SELECT feature_id, shared
FROM {{ sql.in_one_piece(tables.gaussians) }} AS learned
WHERE version_id = {{ version_id | literal }} AND class_id = 0
ORDER BY feature_id ASC
