{# A row's digest. It goes by the values' text, so that their types may differ from source to source. #}
{% set parts = [salt | literal] %}
{% for text in texts %}
{% set _ = parts.extend(["'|'", sql.exact(sql.or_else(text, ""))]) %}
{% endfor %}
{{ sql.digest(parts | concatenated) }}
