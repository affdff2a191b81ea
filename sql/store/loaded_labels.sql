{# A saved model's labels, each with its spelling here. #}
{% from "store/_spelled.sql" import spelled %}
SELECT label, {{ spelled("label", label.family) }} AS spelled FROM {{ table }} AS saved
