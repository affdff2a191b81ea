{# Some columns of the scoring steps, for nbsql's own use. #}
WITH {{ steps }}
SELECT {{ columns | join(", ") }}
FROM nbsql_predictions
