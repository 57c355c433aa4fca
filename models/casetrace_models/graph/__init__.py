"""Clustering on a graph of nearest neighbours: the method `graph`, and the base of `fusion`."""
