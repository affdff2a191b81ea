{# Of scores with a row for each class: the winners, or those of the classes that are charted. #}
(
    SELECT * FROM {{ judged }} AS r
{% if winners %}
    WHERE _rank = 1
{% elif class_ids %}
    WHERE _class IN ({{ class_ids | join(", ") }})
{% endif %}
)
