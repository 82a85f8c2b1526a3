"""The sweeps of chapters 9 and 13, over ranges in which models learn."""

from oversquash.replication import design
from oversquash.replication.sweep_tables import SweepRecipe

_LARGER = ("Chameleon", "Cora", "CiteSeer")

SWEEPS = {
    "fair": SweepRecipe(
        summary="A sweep in which models learn, with an MLP baseline.",
        preset="fair",
        space=design.FAIR_SPACE,
        arms=design.FAIR_ARMS,
        scales=dict.fromkeys((*design.WEBKB, *_LARGER), (40, 10)),
    ),
    "peers": SweepRecipe(
        summary="Six more arms for the first configurations and splits of 'fair'.",
        preset="fair",
        space=design.FAIR_SPACE,
        arms=(*design.BUDGETED_REWIRINGS, *design.UNBUDGETED_REWIRINGS),
        scales=dict.fromkeys(design.WEBKB, (20, 5)) | dict.fromkeys(_LARGER, (20, 3)),
    ),
}
