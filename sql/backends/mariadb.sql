{# Where MariaDB differs from mysql.sql. #}

{# Aria holds wide rows, and writes no undo log. #}
{% macro with_scratch_engine(definition) -%}
{% set choice = "ENGINE = Aria TRANSACTIONAL = 0 ROW_FORMAT = DYNAMIC " %}
{{ choice ~ definition if definition.startswith("AS") else definition ~ " " ~ choice }}
{%- endmacro %}
