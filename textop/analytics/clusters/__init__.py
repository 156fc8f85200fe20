"""Clusters: k-means over text and other fields, as a model whose prediction is the cluster."""

from textop.analytics.clusters.finding import MAX_CLUSTERS, Clusters, clusters, find_clusters

__all__ = ["MAX_CLUSTERS", "Clusters", "clusters", "find_clusters"]
