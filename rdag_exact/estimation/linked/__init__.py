"""Colourings that are not compatible: the critical points of each linked group of colours."""
