{# Parquet files as a FROM item. In a glob, a folder called year=2024 adds a column. #}
read_parquet({{ path | literal }}, {{ "union_by_name = true" if is_glob else "hive_partitioning = false" }})
