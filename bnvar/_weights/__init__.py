"""The weights of edges, and what is computed from them: centrality, and the contrast between groups."""
