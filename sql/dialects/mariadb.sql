{# Where MariaDB differs from mysql.sql. #}

{% set collation = "utf8mb4_nopad_bin" %}
