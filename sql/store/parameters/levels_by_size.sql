{# A tuned model smooths each class in proportion to its size, so that a rare level favours none. #}
{% set added = "alpha * relative_size" %}
{% include "store/parameters/levels.sql" %}
