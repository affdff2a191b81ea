{# The first levels of a feature. Those that spell numbers sort early. #}
SELECT DISTINCT level
FROM {{ tables.value_counts }}
WHERE version_id = {{ version_id | literal }} AND feature = {{ column | literal }}
ORDER BY level
LIMIT 10000
