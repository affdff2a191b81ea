{# A row's place among Parquet files. Unlike row_number(), this leaves the scan parallel. #}
(CAST(r.file_index AS BIGINT) << 40) + r.file_row_number
