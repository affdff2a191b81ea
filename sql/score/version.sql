{# The current version, if it is one that this text fits. #}
SELECT CASE WHEN layout = {{ p.version.layout | literal }} THEN version_id END AS version_id
FROM {{ p.tables.models }} AS learned
WHERE model = {{ p.version.definition.model | literal }}
ORDER BY sequence DESC
LIMIT 1
