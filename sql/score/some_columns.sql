{# Some columns of the last step, for nbsql's own use. #}
SELECT {{ columns | join(", ") }}
FROM {{ previous }}
