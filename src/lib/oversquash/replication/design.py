"""What the book's study compared, on which benchmarks, and over which ranges.

The library's lists of measures, methods and benchmarks may grow. These may not: the stored results were made
with them. So whatever recomputes a stored result, or is shown beside one, takes its names from here.
"""

# The curvatures that Tori et al. compare, and the methods of chapter 13.
MEASURES = ("BFc", "BFc_3", "BFc_mod", "JLc", "AFc_3", "AFc_4")
METHODS = ("SDRF", "aware", "BORF", "FoSR", "GTR")

# The arms of the sweeps. An arm that is named for a measure is SDRF with that measure.
ARMS = ("None", *MEASURES, "random")
FAIR_ARMS = (*ARMS, "MLP")
BUDGETED_REWIRINGS = ("aware", "BORF", "FoSR", "GTR")  # each adds at most `steps` edges
UNBUDGETED_REWIRINGS = ("diffusion", "virtual")

WEBKB = ("Texas", "Cornell", "Wisconsin")
CITATION_GRAPHS = ("Cora", "CiteSeer", "PubMed")
NODE_BENCHMARKS = (*WEBKB, "Chameleon", "Squirrel", "Actor", *CITATION_GRAPHS)
COLLECTIONS = ("MUTAG", "PROTEINS")
TORI_BENCHMARKS = (*NODE_BENCHMARKS, *COLLECTIONS)
BALLA_BENCHMARKS = ("Disease", "Airport", "PubMed", "Cora")
BENCHMARKS = (*TORI_BENCHMARKS, "Disease", "Airport")
# Those for which Tori et al. published the results of their sweep.
PUBLISHED_BENCHMARKS = (*WEBKB, "Chameleon", *CITATION_GRAPHS)

COMPONENTS = ("all", "largest", "paper")

# The τ of the audit of Theorem 4, for which Tori et al. give none.
NEAR_GREEDY = 25_000.0

HYPERPARAMETERS = ("depth", "width", "lr", "weight_decay", "dropout", "steps", "tau", "removal_bound")

# The ranges of Tori et al.'s published results. Their text swaps those of dropout and weight decay.
PAPER_SPACE: dict[str, object] = {
    "depth": [1, 2, 3],
    "width": [16, 32, 64, 128],
    "tau": {"integers": [1, 500]},
    "removal_bound": {"uniform": [0.2, 21.2]},
    "lr": {"uniform": [0.0001, 0.5555]},
    "weight_decay": {"uniform": [0.0001, 0.5555]},
    "dropout": {"uniform": [0.0001, 0.9999]},
}
# The same models and rewirings, with rates that span the usual defaults (0.01, 5e-4 and 0.5).
FAIR_SPACE: dict[str, object] = PAPER_SPACE | {
    "lr": {"log_uniform": [0.001, 0.05]},
    "weight_decay": {"log_uniform": [1e-5, 0.05]},
    "dropout": {"uniform": [0.0, 0.8]},
}
# For the generated tasks. With the fair dropout and weight decay, few of their deep, narrow networks learn.
TASK_SPACE: dict[str, object] = FAIR_SPACE | {
    "width": [16, 32],
    "weight_decay": {"log_uniform": [1e-6, 1e-3]},
    "dropout": {"uniform": [0.0, 0.3]},
    "removal_bound": None,
}

# Tori et al.'s ranges of SDRF steps. They give none for the two collections, so those are ours, per graph.
STEPS = {
    "Texas": (71, 107),
    "Cornell": (100, 151),
    "Wisconsin": (108, 163),
    "Chameleon": (665, 999),
    "Squirrel": (4925, 7325),
    "Actor": (808, 1212),
    "Cora": (80, 120),
    "CiteSeer": (67, 101),
    "PubMed": (92, 138),
    "MUTAG": (16, 24),
    "PROTEINS": (40, 60),
}
