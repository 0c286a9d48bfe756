"""The bundled collections, as users ask for them."""

from typing import Annotated

from setwise.annotation.bundle import Species
from setwise.annotation.collections import CollectionName, bundled
from setwise.base.declarations import Help, public
from setwise.inputs.sets.gene_sets import GeneSets


@public
def collection(
    name: Annotated[
        CollectionName,
        Help(
            "The hallmarks; the pathways of Reactome or WikiPathways; GO's processes (go_bp),"
            " components (go_cc) or functions (go_mf); PROGENy's weighted targets of signalling"
            " pathways; or the markers of cell types."
        ),
    ],
    *,
    species: Annotated[
        Species, Help("Whose symbols the sets have. Analyses match either to either's data.")
    ] = "human",
) -> GeneSets:
    """One of the collections of gene sets that come with setwise. It needs no download.

    Examples
    --------
    >>> "Trp53" in collection("hallmark", species="mouse")["HALLMARK_P53_PATHWAY"]
    True
    """
    return GeneSets.of(bundled(name, species))
