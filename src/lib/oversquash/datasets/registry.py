"""The benchmarks, one record each. ``load`` and the command line know a benchmark by its record here."""

# ruff: noqa: E501 (a file's name and its hash belong on one line)

from typing import Literal, NamedTuple

from oversquash.datasets import readers
from oversquash.datasets.download import RawFile, listed_files


class Benchmark(NamedTuple):
    """Where a benchmark's raw files come from, and how they are read.

    Attributes
    ----------
    kind : {"graph", "collection"}
        One graph, which may be directed, or many, which must be simple and undirected.
    read : callable
        Takes the folder of raw files, and returns a list of PyG ``Data``.
    folder : str
        Where the files lie, inside ``OVERSQUASH_DATA``.
    sources : dict
        For the address of each folder or zip archive, a line for each file to fetch from it: the name, the
        size in bytes, and the SHA-256 hash. Only a source that may change upstream goes without hashes.
    """

    kind: Literal["graph", "collection"]
    read: readers.Reader
    folder: str
    sources: dict[str, str]

    @property
    def files(self) -> list[RawFile]:
        """The raw files of all the sources."""
        return [file for url, lines in self.sources.items() for file in listed_files(self.folder, url, lines)]


_GEOM_GCN = (
    "https://raw.githubusercontent.com/graphdml-uiuc-jlu/geom-gcn/f1fc0d14b3b019c562737240d06ec83b07d16a8f"
)
_GEOM_GCN_LATEST = "https://raw.githubusercontent.com/graphdml-uiuc-jlu/geom-gcn/master"
_PLANETOID = "https://raw.githubusercontent.com/kimiyoung/planetoid/af6abf4/data"
_TU = "https://www.chrsmrrs.com/graphkerneldatasets"
_HGCN = "https://raw.githubusercontent.com/HazyResearch/hgcn/a526385744da25fc880f3da346e17d0fe33817f8/data"

REGISTRY = {
    "Texas": Benchmark(
        kind="graph",
        read=readers.pyg("WebKB", "Texas"),
        folder="texas/raw",
        sources={
            f"{_GEOM_GCN}/new_data/texas": """
                out1_graph_edges.txt          2172 0fe85183243a78cbee9b85a684f8240963d04d1020d10e9cd2b8cfb25e33b476
                out1_node_feature_label.txt 624308 cf5a3ca346cdd1210b8342e22517fcbbdae658065b7a3145f59350e50e6236a3
            """,
            f"{_GEOM_GCN}/splits": """
                texas_split_0.6_0.2_0.npz 698 7ba77bf7a8856fcc0ab15623a611b8cdce994e820f577da914123fb4f45272b0
                texas_split_0.6_0.2_1.npz 701 21cc244a96e3c51ad7993afb4dd227f90e467d82b964bb42d7d9fc500a6ef87f
                texas_split_0.6_0.2_2.npz 756 b9e96a699ccf3a4c31ffbd03e52b25570889833425d20fa44e06c37b327cf61e
                texas_split_0.6_0.2_3.npz 759 1a7deeb1285009789d5e6045d7e39f7d019c9223d9a75a2b7ce5e26d33b51f63
                texas_split_0.6_0.2_4.npz 702 b5419ff3fe31adcae66fdb085d4f47d0b188e9436ab59f438632af969aafc674
                texas_split_0.6_0.2_5.npz 691 68405fd1b9ff6105d99717220ecbd198785e338bf4a73abee722bbc9703d2667
                texas_split_0.6_0.2_6.npz 756 8ad78b973164e70e5ac0d282e79adcbc6006e373909fbdfd72a13131e09040b8
                texas_split_0.6_0.2_7.npz 693 a84bcbf997365bddf5fdf72ed49dc7e435e475f8c6210f8cdee7c8581a2bd6df
                texas_split_0.6_0.2_8.npz 762 65ba65f296f91d40d2d7d3c9369b67415094a7e254c6eee48cd6d6531c586fdf
                texas_split_0.6_0.2_9.npz 693 4306981d654ad8835c000c1f73fb6c1e60dfe99e26c13a6073f3b0f4cc3ce6ee
            """,
        },
    ),
    "Cornell": Benchmark(
        kind="graph",
        read=readers.pyg("WebKB", "Cornell"),
        folder="cornell/raw",
        sources={
            f"{_GEOM_GCN}/splits": """
                cornell_split_0.6_0.2_0.npz 704 14022a1e19ec7fc0a07a2c06a785a2f9dc52809dbcd1c14fc318f7800675d73f
                cornell_split_0.6_0.2_1.npz 700 5568fa27e968a724c92211bf97026a36a08893cf94b218043e49b4c973c35cfb
                cornell_split_0.6_0.2_2.npz 695 763fc1f423395e4172617fa5b6bc0d7adad2241e5fedd1a4f0a098a67f9dc8e9
                cornell_split_0.6_0.2_3.npz 701 4334321cd9ec42de9d51107fb9a6dc310512e0921bc1cff0f390301ee37315fa
                cornell_split_0.6_0.2_4.npz 759 2b6b3ef396f4dc7fcdc276fb16b88bb87409b25879dd672b3a506eca844dd8d7
                cornell_split_0.6_0.2_5.npz 754 1a40ef8b20aa9e1aa850e1abdaba3efac1f66c98ef2c6a59eadefa21136ece6b
                cornell_split_0.6_0.2_6.npz 758 bcddf4ab59eae4c7d47b8a6cec9025a54ec0e6d3f3bdcd7678e201f25ace4642
                cornell_split_0.6_0.2_7.npz 693 2b497e12dfc123d7e7c9bb4fc4a82b5bee18409e109a3e3a04da439cacec964d
                cornell_split_0.6_0.2_8.npz 701 5c4e110d252d7ad156b2e4cd34b6dbd1cecbcc1755f8d72e932cc2a54f2b643c
                cornell_split_0.6_0.2_9.npz 704 80f1531807194d301affbf6f879a4ab4f56a19bdccb62d192e3ecd1b5275f052
            """,
            f"{_GEOM_GCN_LATEST}/new_data/cornell": """
                out1_graph_edges.txt          1989
                out1_node_feature_label.txt 624308
            """,
        },
    ),
    "Wisconsin": Benchmark(
        kind="graph",
        read=readers.pyg("WebKB", "Wisconsin"),
        folder="wisconsin/raw",
        sources={
            f"{_GEOM_GCN}/new_data/wisconsin": """
                out1_graph_edges.txt          3606 ebd213511c88fce1eda450c2f920600c4b8cbb38f02384856bcc47c6ec1807ae
                out1_node_feature_label.txt 856324 a32b0aa38d42f0d36841e8a8cb646d197f0ff33a182ac75a2b4476aeed3c7e4b
            """,
            f"{_GEOM_GCN}/splits": """
                wisconsin_split_0.6_0.2_0.npz 805 f66f641e191d35d491cd3b63d6c2cd93c4b436da398984b44c19a8d4d7e7b1a5
                wisconsin_split_0.6_0.2_1.npz 739 534aeb97266bd5a85a8587adf8eebad3f2e001c1240610f24b62c0ad0c2466ee
                wisconsin_split_0.6_0.2_2.npz 747 047a5b641778ec3a4c76055fd7f18ecb2424c0952f20dfff7e1b17749d8acbdd
                wisconsin_split_0.6_0.2_3.npz 810 706c27b4c51d046c0316f1e915f093e4a1fff48b3436b3e7c421eab596a99e77
                wisconsin_split_0.6_0.2_4.npz 812 7ee813605eec086457aaff022cf3837f2f893fcf8bd37e3a8d2ff0c80e4c4f87
                wisconsin_split_0.6_0.2_5.npz 749 8094ac2bdaf2cbea8f7a48df66a0800c809b2fd5942740e6b0441b660d3a0dd5
                wisconsin_split_0.6_0.2_6.npz 735 c423a8deea9b18f9ecb6cfd703578e2159df167de01fe7e6195b88995010252d
                wisconsin_split_0.6_0.2_7.npz 733 57ad808c8d4dd94dc4404124370bbcebb3dcc597c2bea6457bf05f220adf1527
                wisconsin_split_0.6_0.2_8.npz 741 27d4d62a2a6aea2cdc399302237512ab0d64fb0c84e648112f97c5896274e42f
                wisconsin_split_0.6_0.2_9.npz 744 3c149cd124a19021031609e0d7743a7be59aae4f88c8d38410138e8f06f5daaf
            """,
        },
    ),
    "Chameleon": Benchmark(
        kind="graph",
        read=readers.pyg("WikipediaNetwork", "Chameleon"),
        folder="chameleon/geom_gcn/raw",
        sources={
            f"{_GEOM_GCN}/splits": """
                chameleon_split_0.6_0.2_0.npz 1775 36605525b69be4e7df5b31fe6a1d044288c6ebf9f9f0514ca151f6a36afc5e8b
                chameleon_split_0.6_0.2_1.npz 1779 d0779d5a1bedf1967d394468a52c0175fb00595d361fba897faf73322386c952
                chameleon_split_0.6_0.2_2.npz 1777 86ad0d827bf4301dff830598fc0b70d0dd8689c5b4d72dab1d87a6c1970c4c6e
                chameleon_split_0.6_0.2_3.npz 1755 37b3e994adf3afc55e16b617ed05af4e3ce308800755839084d77eced0528e9d
                chameleon_split_0.6_0.2_4.npz 1778 f6b1d067b2b330132839d8b6120077bdc6cf759f7ce421f881a02e2953ec4596
                chameleon_split_0.6_0.2_5.npz 1772 e7661834275c826692510cea0457b18b2c1ee38771f178d06e701b97541a1f6d
                chameleon_split_0.6_0.2_6.npz 1774 16648d1197c1d3a2dec385346212c382030b0d5a8c997f4255aa2afa68a6b174
                chameleon_split_0.6_0.2_7.npz 1764 61adcc53846becefecd466a5364dda23b983d387d1ac5d58c6e24d080c0fcba7
                chameleon_split_0.6_0.2_8.npz 1770 7076ad5341a8218b1f5b6eccf9cfd15d28286ea11ef5c06eeee77af24ff2bf63
                chameleon_split_0.6_0.2_9.npz 1773 743c4f813bf6130398a6511eb9ff07d2366c73bd6c7fddaf226a3f9e2917e0e7
            """,
            f"{_GEOM_GCN}/new_data/chameleon": """
                out1_graph_edges.txt          332448 45ac593de9207470090230c8fd76beeb2f60b5371a9be088e8bf31e7f0619a4b
                out1_node_feature_label.txt 10602901 5fd29736ff31b43a1bfcf305bc8b4cffc3103fb0957667976b2ea0f78aedcf5b
            """,
        },
    ),
    "Squirrel": Benchmark(
        kind="graph",
        read=readers.pyg("WikipediaNetwork", "Squirrel"),
        folder="squirrel/geom_gcn/raw",
        sources={
            f"{_GEOM_GCN}/new_data/squirrel": """
                out1_graph_edges.txt         2115917 453d8e96754d68e2ab0a7ebb56f93506b59531d95abaec7a2b46fe1eae7c39cd
                out1_node_feature_label.txt 21765097 ac15ab755983717a187992eef8ce2017aae33ea444fd655b07e4662690dcc03a
            """,
            f"{_GEOM_GCN}/splits": """
                squirrel_split_0.6_0.2_0.npz 3134 f112b88d3354e86d164d4d915b6a1f695c10f0e01e3e6b9893fc7b09bb93191d
                squirrel_split_0.6_0.2_1.npz 3130 2486c687c8befb55930a6237f76f1d86ce2ba345782eda6157f4e752d05f304f
                squirrel_split_0.6_0.2_2.npz 3121 d62ff83862ad96022d3400dfc9b7ca405834ca62767319d97c36b3f02db978c0
                squirrel_split_0.6_0.2_3.npz 3126 af3d90e0b2718ac7417e10e8b5b382443667412e846cabc3cc4e4a592f4cedae
                squirrel_split_0.6_0.2_4.npz 3124 fbe848298bb72b88db0704050cf216e2a93c916540d577906f3e644b679a6a2c
                squirrel_split_0.6_0.2_5.npz 3111 cd04fab46a181151ddd97ce93c65fe79558fb79ffa230b62f488ebfaf5fdcd75
                squirrel_split_0.6_0.2_6.npz 3118 b9189f7903ca7556a025c54dd5be6c00ec5952d4299e71630bc9876157676412
                squirrel_split_0.6_0.2_7.npz 3138 ea7fb3ca5d5aa45b917b99fb7d64d4e87322b2b5303a0156c547aa3f1a6c8941
                squirrel_split_0.6_0.2_8.npz 3132 b43faa190ca6dd4885a39dfc2a93d59f56f5174f3567bdbc49b18dd9cd9b7fb4
                squirrel_split_0.6_0.2_9.npz 3146 529ade4b86fd191908a96011f25c454653083674b6d4f090b3fdd27af2d14f62
            """,
        },
    ),
    "Actor": Benchmark(
        kind="graph",
        read=readers.pyg("Actor"),
        folder="actor/raw",
        sources={
            f"{_GEOM_GCN}/splits": """
                film_split_0.6_0.2_0.npz 4214 4505a41d4e90abd94d1ec22571ce528b09ad7cf20d87f764aebd4177590767f5
                film_split_0.6_0.2_1.npz 4231 1871b0d24e3977c41e378fd24acc8025b63f86b77739be77a5b558d1287f207d
                film_split_0.6_0.2_2.npz 4224 d26680e911ef3ecc9fc2a26d90c9d35028c63aadd7a5aea774649d1496c282cb
                film_split_0.6_0.2_3.npz 4207 6755ad5f6a0be8594b344af3d2261eed935b83b73c4d70136e1a7beea7f78cb0
                film_split_0.6_0.2_4.npz 4233 328fdca62b25074f21f2922518e042f24b3b8a1fc378f9dfb2cae36439aed902
                film_split_0.6_0.2_5.npz 4224 5b3161a8dc8de4b2e651ebd56d68e768d1377044895b325566117fe26ab81cb7
                film_split_0.6_0.2_6.npz 4221 e251b38abd4d7931b5e9ae5aba99dcdf87f0be283bdf6e65421274a1c9ef1df6
                film_split_0.6_0.2_7.npz 4205 12164ef9f5620a2f12a387f4f2b8636859d42201101d6d32829ade62d5a98326
                film_split_0.6_0.2_8.npz 4217 405cd1f7f631f678119f8bf2405809e86614d532985beb59566fcf95abd35b3f
                film_split_0.6_0.2_9.npz 4208 505691c5d41bb37b20d085415dcdde2e8e68b5bc4e1feb2c0e361308002012bb
            """,
            f"{_GEOM_GCN}/new_data/film": """
                out1_graph_edges.txt        323820 997cdce67ea9c29257d3ffe796328391931901cf823830affa453178b60e2c3e
                out1_node_feature_label.txt 207718 1d5cdd094f8b91e770f6decfca85b35cf42f75d1efb51055fd6af16e11820ff8
            """,
        },
    ),
    "Cora": Benchmark(
        kind="graph",
        read=readers.pyg("Planetoid", "Cora"),
        folder="Cora/raw",
        sources={
            _PLANETOID: """
                ind.cora.allx       257305 9419ba2f26f5c35243db64aba110e0f35a04851609e0dc5433450676ca6b8543
                ind.cora.ally        47959 2b998f5cc7fedc86e7f97ca2498f47a1ffc1462c29e2d578b23bf3f62b6e7d71
                ind.cora.graph       59847 58f13302f39dde8852dad6fe6d15b89b077b6d7f837626bce671ef80344b383d
                ind.cora.test.index   5000 297ce89af2b51a6a194181c7dbe1796c6a1cf9cd9349a88383b1b1e227867875
                ind.cora.tx         148025 b9afbaa4a400df991f6f02ef677e1e44da55ffc04801fd02f9e673987829226a
                ind.cora.ty          28135 41f5ac76596a1699cc33f53084a2419e92961c42bb75f36fc38e616d348532ad
                ind.cora.x           22119 23cfa55d91c6f624233f5eb7b6e3f141f1bd2b2ae39608a63cf5d084bb27baab
                ind.cora.y            4054 94465c14eb53e04ca262198dcbb2521ee8af60fb3f3d546cd6ca24a511b0e7d1
            """,
        },
    ),
    "CiteSeer": Benchmark(
        kind="graph",
        read=readers.pyg("Planetoid", "CiteSeer"),
        folder="CiteSeer/raw",
        sources={
            _PLANETOID: """
                ind.citeseer.allx       595021 2ac30345d95c9ec933a817ee0bdd6a5f077f8c184a20e696910192d534414668
                ind.citeseer.ally        55623 f704b2d986dde6c2669934de1f3ae5696a6cf9455c0f6b2646a2d135ea0a1c95
                ind.citeseer.graph       61987 d79a4ef9d3e7169aee8946145f6b7306e35bc79bffad26346cfb94e10e9912a7
                ind.citeseer.test.index   5000 2af990671580b6b2df5d158d1038f8292e30c9cd821b5453f399659b25b723d4
                ind.citeseer.tx         260321 539a8906a2da97628d212f2fdd668c109a8b3f0d36574b59e5d3fd5b5303da21
                ind.citeseer.ty          24135 55e5bd1ba1e733a04598753ad1a8d57957f4b8f89e74519f41f4f4938767e4ce
                ind.citeseer.x           31087 d20de19150741e555de0ed037195630fc194114ebc7fd72ced62810148aa22f6
                ind.citeseer.y            3014 8ba87e515d8e3ee3cf52f6d2c5b86aa73f11ecad825a808455209ec26cd54924
            """,
        },
    ),
    "PubMed": Benchmark(
        kind="graph",
        read=readers.pyg("Planetoid", "PubMed"),
        folder="PubMed/raw",
        sources={
            _PLANETOID: """
                ind.pubmed.allx       7578385 508e538e2abdccdd54c4d3e9f49d638b4af7107d85845f66ddea5a5152658b7e
                ind.pubmed.ally        224739 0c37bbe3b5014ec365e9d393cf4791925e5ed94fb194305d74f064a8d7b50f0e
                ind.pubmed.graph       471808 5b89f0036ca22909471f1e6558eb42fa06e0c730a577bde5b058b40638f81dc9
                ind.pubmed.test.index    6000 b101d421688bbaecbd82e8a18f1e282378d6830f3a37666f28ebc47f844341b5
                ind.pubmed.tx          405505 4eb5f5d0f30f26497eb0ac6ac9719d09c67e284f1ed0385c93f3ef27a671da3d
                ind.pubmed.ty           12135 ee2e0d4819d9fbcc403689c3bf2e49face401b605932f093bc58ab6461130fdd
                ind.pubmed.x            23172 fbe9cb5c47200d1b7769a26e579be3b7130b556831f9d850e77c4c74f2599b33
                ind.pubmed.y              854 e6c807633307a07ed659249006536a147c7999c797f11a2560752990181b41b3
            """,
        },
    ),
    "MUTAG": Benchmark(
        kind="collection",
        read=readers.pyg("TUDataset", "MUTAG"),
        folder="MUTAG/raw",
        sources={
            f"{_TU}/MUTAG.zip": """
                MUTAG_A.txt               76940
                MUTAG_edge_labels.txt     14884
                MUTAG_graph_indicator.txt 11532
                MUTAG_graph_labels.txt      439
                MUTAG_node_labels.txt      6742
            """,
        },
    ),
    "PROTEINS": Benchmark(
        kind="collection",
        read=readers.pyg("TUDataset", "PROTEINS"),
        folder="PROTEINS/raw",
        sources={
            f"{_TU}/PROTEINS.zip": """
                PROTEINS_A.txt               2022990
                PROTEINS_graph_indicator.txt  169673
                PROTEINS_graph_labels.txt       2226
                PROTEINS_node_attributes.txt  478190
                PROTEINS_node_labels.txt       86942
            """,
        },
    ),
    "Disease": Benchmark(
        kind="graph",
        read=readers.disease,
        folder="hgcn/disease_lp",
        sources={
            f"{_HGCN}/disease_lp": """
                disease_lp.edges.csv   22152 b5b7e41bbfd28fc7f61590e5587622103ee9c3aa1b59911c74873a6f328dca07
                disease_lp.feats.npz  227859 b4a726b13598c036a75e1b49f08e92820553b972966ad950b8d4d5416eb339f8
                disease_lp.labels.npy  21448 8f2b26602764fbb785b93775d9f71194f1f36920e185af8bc5c31aea07dde858
            """,
        },
    ),
    "Airport": Benchmark(
        kind="graph",
        read=readers.airport,
        folder="hgcn/airport",
        sources={
            f"{_HGCN}/airport": """
                airport.p 554100 ab16b04cea3666e87dbd8a5bff3de68da61330f4604fa21082f7a17e806e64d8
            """,
        },
    ),
}

BENCHMARKS = tuple(REGISTRY)
COLLECTIONS = tuple(name for name, benchmark in REGISTRY.items() if benchmark.kind == "collection")
