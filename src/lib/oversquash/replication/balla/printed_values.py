"""What Chami et al. publish on the four graphs of Balla's experiment. Balla quotes the hyperbolicities."""

HGCN = {
    "Disease": {"roc_auc": 87.14, "hyperbolicity": 0},
    "Airport": {"roc_auc": 97.43, "hyperbolicity": 1},
    "PubMed": {"roc_auc": 95.17, "hyperbolicity": 3.5},
    "Cora": {"roc_auc": 93.79, "hyperbolicity": 11},
}
