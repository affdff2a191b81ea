{# Where MariaDB differs from mysql.sql. #}

{% macro requires_keys() %}SELECT @@innodb_force_primary_key{% endmacro %}

{# Aria holds wide rows, writes no undo log, and needs no key. #}
{% macro for_scratch(definition, keyed) -%}
{% set choice = "ENGINE = Aria TRANSACTIONAL = 0 ROW_FORMAT = DYNAMIC " %}
{{ choice ~ definition if definition.startswith("AS") else definition ~ " " ~ choice }}
{%- endmacro %}
