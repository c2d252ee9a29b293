import networkx as nx

GRAPH = nx.gnp_random_graph(500, 0.3, seed=1)


def run():
    return [nx.node_connected_component(GRAPH, node % 500) for node in range(100)]
