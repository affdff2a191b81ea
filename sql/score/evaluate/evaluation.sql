{# One of the evaluations, over `judged`: predictions with their true label's text as _actual.
   With `per`, each step also groups by their column _per. #}
{% set has_label = "TRIM(r._actual) <> ''" %}
{% set observations = "r._observations" if weighted else "1" %}
{% set and_per = ", _per" if per else "" %}
{% set per_first = "_per AS " ~ per | quote ~ ", " if per else "" %}
{% macro shown(text) %}{{ text if label.family == "text" else sql.typed(text, label) }}{% endmacro %}
{% macro order_by(count) -%}
{{ "ORDER BY " ~ range(1, count + (2 if per else 1)) | numbered("{} ASC") | join(", ") if ordered and (count or per) }}
{%- endmacro %}
-- nbsql evaluation, by {{ by }}
WITH {{ steps ~ "," if steps }}
nbsql_labels AS (
    SELECT class_id, {{ sql.exact("label") }} AS label FROM {{ sql.rows(["class_id", "label"], labels) }} AS listed
),
{% include "score/evaluate/_scored.sql" if needs_probabilities else "score/evaluate/_outcomes.sql" %}
{% include "score/evaluate/" ~ by ~ ".sql" %}
