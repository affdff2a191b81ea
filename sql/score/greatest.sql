{# The largest of some columns in each row. #}
SELECT
    {{ carried }}
    {{ values | greatest }} AS {{ name }}
FROM {{ previous }} AS r
