{# Sets the label and its probability in each row where they changed. #}
{% from "publish/in_place/_changed.sql" import has_changed %}
{% set fresh %}
WITH {{ steps }}
SELECT r._fingerprint, classes.label AS _label, r._probability
FROM (
    SELECT _fingerprint, MIN(_class) AS _class, MIN(_probability) AS _probability
    FROM nbsql_predictions
    GROUP BY _fingerprint
) AS r
LEFT JOIN nbsql_classes AS classes ON classes.class_id = r._class
{%- endset %}
{% set row = table.name | quote %}
{% set old_label, old_probability = row ~ "." ~ label.name | quote, row ~ "." ~ probability.name | quote %}
{% set condition -%}
{{ sql.same_fingerprint("nbsql_fresh._fingerprint", matching) }}
AND {{ has_changed(label, old_label, old_probability, "nbsql_fresh._label", "nbsql_fresh._probability") }}
{% if where %}AND {{ where }}{% endif %}
{%- endset %}
{{ sql.update_from(table, fresh, [(label.name, "nbsql_fresh._label"), (probability.name, "nbsql_fresh._probability")], condition) }}
