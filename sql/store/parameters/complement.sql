{# A word speaks for a class as far as it is rare in all the others. #}
{% macro of_others(x) %}{{ sql.greatest(["(SUM(" ~ x ~ ") OVER by_word) - " ~ x, "0"]) }}{% endmacro %}
WITH {% include "store/parameters/_cells.sql" %}

SELECT
    feature_id, level, second_level, level_id, class_id,
    coefficient * (LN({{ of_others("total") }} + alpha * levels) - LN({{ of_others("weight") }} + alpha)) AS log_likelihood,
    version_id
FROM nbsql_cells
WINDOW by_word AS (PARTITION BY feature_id, level_id)
