"""A table in a file, as a sample.

`text` and `workbooks` cut a file into rows, in which `layout` finds the header. `table` gathers the rows below it into
columns of text, which `spelling` converts on first use. `summaries` and `covariances` know rows that are no data;
the first judges by `labels` and by `coincidences` of numbers.
"""
