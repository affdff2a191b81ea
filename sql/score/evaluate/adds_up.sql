{# True, or else stops the query: the figures would be wrong if a class had another's column or none. #}
{% set total = shares.values() | added %}
{% set unknown = "NULLIF(" ~ total ~ ", " ~ total ~ ")" %}
CASE
    WHEN {{ predicted }} IS NULL THEN NULL
    WHEN ABS({{ total }} - 1) > 0.05
    THEN {{ sql.fail("nbsql: the stored probabilities do not add up to 1, so keep every class and no other probability_ column, and make a view again that is older than a class", unknown) }}
{% if own_share %}
    WHEN ABS({{ own_share }} - CASE {{ predicted }}{% for label, share in shares.items() %} WHEN {{ label | literal }} THEN {{ share }}{% endfor %} ELSE 2 END) > 0.05
    THEN {{ sql.fail("nbsql: a stored prediction does not fit the column of its class, so name each such column probability_ and its exact label", unknown) }}
{% endif %}
END IS NULL
