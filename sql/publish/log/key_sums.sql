{# Figures that two sets of whole keys share only if they are the same, up to the key `last`. #}
SELECT MAX({{ key }}), COUNT(*), SUM({{ sql.integer_hash(key) }})
FROM {{ source }} AS r
{% if last is defined %}
WHERE {{ key }} <= {{ last }} OR {{ key }} IS NULL
{% endif %}
