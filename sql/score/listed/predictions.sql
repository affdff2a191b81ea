{# The winner, and its share of the odds. #}
{% from "score/terms/decision.sql" import is_tied %}
SELECT
    {{ carried }}
    list_position(list_transform(_scores, lambda _score: {{ is_tied("_score", "_best") }}), TRUE) - 1 AS _class,
    EXP(_scores[_class + 1] - _best) / list_sum(list_transform(_scores, lambda _score: EXP(_score - _best))) AS _probability
FROM (SELECT *, list_max(_scores) AS _best FROM {{ previous }}) AS r
{% if not p.for_view %}
ORDER BY _unique ASC
{% endif %}
