{# The source's rows that have these keys, as a FROM item. #}
{% set select = "SELECT %s FROM %s AS new_keys" | format(range(ours | length) | numbered("key_{}") | join(", "), keys) %}
(SELECT r.* FROM {{ source }} AS r WHERE {{ sql.is_among(ours, select, is_indexed) }})
