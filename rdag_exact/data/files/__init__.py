"""A table in a file, as a sample.

`text` and `workbooks` cut a file into `rows`, in which `layout` finds the header. `table` gathers the rows below it
into columns of text and `totals` looks them over. `file_sample` converts a column, by its `spelling`, on first use.
"""
