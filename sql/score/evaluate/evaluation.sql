{# One of the evaluations, over `judged`: predictions with their true label's text as _actual. #}
{% set has_label = "TRIM(r._actual) <> ''" %}
{% set observations = "r._observations" if weighted else "1" %}
{% macro shown(text) %}{{ text if label.family == "text" else sql.typed(text, label) }}{% endmacro %}
-- nbsql evaluation, by {{ by }}
WITH {{ steps ~ "," if steps }}
nbsql_labels AS (
    SELECT class_id, {{ sql.exact("label") }} AS label FROM {{ sql.rows(["class_id", "label"], labels) }} AS listed
),
{% include "score/evaluate/_scored.sql" if needs_probabilities else "score/evaluate/_outcomes.sql" %}
{% include "score/evaluate/" ~ by ~ ".sql" %}
