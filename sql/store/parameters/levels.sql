{# ln P(level | class), smoothed by adding alpha to every count. A level may be a word. #}
{% set alpha = added | default("alpha") %}
WITH {% include "store/parameters/_cells.sql" %}

SELECT
    feature_id, level, second_level, level_id, class_id,
    coefficient * (LN(weight + {{ alpha }}) - LN(total + {{ alpha }} * levels)) AS log_likelihood,
    version_id
FROM nbsql_cells
