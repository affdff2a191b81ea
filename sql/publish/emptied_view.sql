{# A view's columns and nothing else. It names no version, so reading it is an error. #}
WITH {{ steps }}
SELECT {% for name in names %}label AS {{ name | quote }}{{ ", " if not loop.last }}{% endfor %}

FROM nbsql_classes
