{# True, or else stops the query: the figures would be wrong without one of the classes' columns. #}
{% set total = shares | added %}
CASE WHEN {{ predicted }} IS NOT NULL AND ABS({{ total }} - 1) > 0.05
    THEN {{ sql.fail("nbsql: the stored probabilities do not add up to 1, so keep the column of every class, and make a view again that is older than a class", "NULLIF(" ~ total ~ ", " ~ total ~ ")") }}
END IS NULL
