{# The current version, if it is one that this text fits. LIMIT would rule out parallel workers. #}
SELECT version_id
FROM {{ p.tables.models }} AS m
WHERE model = {{ p.version.definition.model | literal }} AND layout = {{ p.version.layout | literal }}
    AND NOT EXISTS (SELECT 1 FROM {{ p.tables.models }} AS later WHERE later.model = m.model AND later.sequence > m.sequence)
