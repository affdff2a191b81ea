{# How far each class's score, or merit, falls short of its row's best. #}
SELECT {{ carried }} {{ score }} - MAX({{ score }}) OVER ({{ per_row }}) AS _gap
FROM {{ previous }} AS r
{% if of_source_row %}
WHERE r._row = source_row._row
{% endif %}
