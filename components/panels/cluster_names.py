"""How the panels name the clusters that they show."""

from dash import html

from components.charts import MOST_CLUSTERS, cluster_colour, swatch


def cluster_swatch(cluster: int) -> html.Span:
    return swatch(cluster_colour(cluster), cluster_name(cluster))


def cluster_name(cluster: int) -> str:
    return str(cluster) if cluster < MOST_CLUSTERS else "other"


def only_largest(n_clusters: int) -> str:
    return f"These are the {MOST_CLUSTERS} largest of {n_clusters:,} clusters." if n_clusters > MOST_CLUSTERS else ""
