{# A weight that is missing or below zero counts as none. #}
{% set x = dialect.number(weight) %}
CASE WHEN {{ x }} > 0 AND {{ x }} < 1e150 THEN {{ x }} ELSE 0e0 END
