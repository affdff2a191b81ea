{# The stored digests of one salt. With `marked` rows, those that found one of them. #}
SELECT salt, values_digest, id_digest, row_count
FROM {{ stored }} AS kept
WHERE salt = {{ salt | literal }}
{% if marked is defined %}
    AND ({{ digests | join(", ") }}) IN (SELECT {{ digests | numbered("_nbsql_{}") | join(", ") }} FROM {{ marked }} AS r WHERE _nbsql_gone = 1)
{% endif %}
