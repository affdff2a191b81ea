{# The address and prediction of each row in which the prediction has changed. #}
{% from "publish/in_place/_changed.sql" import has_changed %}
WITH {{ steps }}
SELECT {% for name in address %}r._{{ name }}, {% endfor %}classes.label AS _label, r._probability
FROM nbsql_predictions AS r
LEFT JOIN nbsql_classes AS classes ON classes.class_id = r._class
WHERE {{ has_changed(label, "r._old_label", "r._old_probability", "classes.label", "r._probability") }}
