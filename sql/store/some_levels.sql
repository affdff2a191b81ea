{# The first levels of a feature. Those that spell numbers sort early. #}
SELECT DISTINCT {{ stored }} AS level
FROM {{ tables.value_counts }} AS learned
WHERE version_id = {{ version_id | literal }} AND feature_id = {{ feature_id }} AND {{ stored }} <> {{ MISSING | literal }}
ORDER BY 1 ASC
LIMIT 10000
