{# Every version that has rows, and the log entries of each. #}
SELECT versions.version_id, log.model, log.sequence, log.version, log.previous_id
FROM (SELECT DISTINCT version_id FROM {{ sql.in_one_piece(tables.class_counts) }} AS learned) AS versions
LEFT JOIN {{ sql.in_one_piece(tables.models) }} AS log ON log.version_id = versions.version_id
ORDER BY log.sequence ASC
