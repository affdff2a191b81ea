{# One of two classes' probability, from that of the predicted label. #}
CASE WHEN {{ label }} = {{ wanted | literal }} THEN {{ share }} ELSE 1 - {{ share }} END
