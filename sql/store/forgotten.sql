{# Digests as a version's rows of nbsql_forgotten. #}
SELECT salt, values_digest, id_digest, row_count, {{ version_id | literal }} AS version_id
FROM {{ digests }} AS kept
