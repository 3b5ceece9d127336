"""Isomorphisms, canonical forms and automorphisms of coloured graphs."""
