{# JSON objects that are read with fixed types. This fails once a key is in none of them, or has
   values that its type would change. #}
(
    SELECT * FROM {{ source }}
    WHERE (
        SELECT CASE
            WHEN FALSE THEN NULL
{% for key, type in types.items() %}
            WHEN typeof({{ key | quote }}) {{ "IN ('BIGINT', 'UBIGINT', 'HUGEINT', 'DOUBLE')" if type == "VARCHAR" else "NOT IN (" ~ type | literal ~ ", 'JSON'" ~ (", 'BIGINT'" if type == "DOUBLE") ~ ")" }}
            THEN {{ sql.fail('nbsql: "' ~ key ~ '" has another type now, so make this view again', "NULL") }}
{% endfor %}
        END
        FROM {{ guess }}
        LIMIT 1
    ) IS NULL
)
