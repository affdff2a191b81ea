{# A source without its forgotten rows, as a FROM item. #}
{% set names = relation.names | map("quote") | join(", ") %}
(
    SELECT {{ names }} FROM {{ rows }} AS r WHERE _nbsql_suspect = 0
    UNION ALL
    SELECT {{ names }} FROM {{ marked }} AS r WHERE _nbsql_gone = 0
)
