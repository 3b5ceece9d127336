"""Text, HTML, LaTeX and pictures from plain data. Knows no statistics."""
