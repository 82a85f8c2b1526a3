"""The files of the sweep that Tori et al. published: the name, the size and the SHA-256 hash of each."""

FOLDER = "tori2024/hyperparameter_sweep"
URL = (
    "https://raw.githubusercontent.com/FloTori/Revisiting-Graph-Curvature-Rewiring"
    "/b7281d7f4b6c799490f6a925afa4490c0eb14306/results_data/hyperparameter_sweep"
)
FILES = {
    "Texas": """
        Texas_AFc_3.csv        135298 d6053a537321fe7e5e60f4de2eb64564911fb2058163461ff563c115e1a3b078
        Texas_AFc_4.csv        135867 9c88ff3a37d25b8e20cffe9ad4736a1693e6df9e79eed6f21f1f3c2644db8446
        Texas_BFc_mod.csv      135581 48ad0020a0c73394726bd5f72408fbb876b0fb1f2b8713dad9c10081e53cc77f
        Texas_BFc_no4cycle.csv 135751 fce60fc17c1c616913b5e1fd2e4bd5e0c6aba1999657aa75c15e8a402748a7ad
        Texas_BFc_w4cycle.csv  135788 3d9597843509de3e0a91e6bfb23ad27e10c46c3a4c079ebf193f3244ec9e5bca
        Texas_JLc.csv          135934 5625d4795506c447c72805182136449d29632e6e342ae3ebd7bba8b69143f264
        Texas_None.csv         135388 d2be089d06f99fae59af28c5a14e0844e2638739baa785b43484613040ca63bb
    """,
    "Cornell": """
        Cornell_AFc_3.csv        136549 b8354f91b1b732bb3c8166a44cc2b0b9a7e5fe403b947f90c5555487dccf80f5
        Cornell_AFc_4.csv        136310 ccdb2290158c4c89683c2516aa71cdd8030f22397c7bbce9066914db882d8a05
        Cornell_BFc_mod.csv      136324 048a50cc94940e9c4fd31f630cab7fd23b6ebcb553b93daf1f386b6b4807304b
        Cornell_BFc_no4cycle.csv 136623 c972a105e4a95a2da9bc6f9c3eb9c3ffa4b4495ddbd455f5f716f65d0eddd2bd
        Cornell_BFc_w4cycle.csv  136664 38af44ca72e609ca1695aa98e22903497f36fd2b9d6e06c4cab90a7b3ec2541b
        Cornell_JLc.csv          136654 e4f35589eb2871aad84369bd23d74024b9b64b99daa708eb6e883e2aa9b8182d
        Cornell_None.csv         135833 eac2d02f399ecf137156287252d7893ea4b48a361200cb7762a573a818c1eee6
    """,
    "Wisconsin": """
        Wisconsin_AFc_3.csv        133238 a9afd31f52cb3ca6a6f281347ff5ba84ca0b5e3eb418791e6c144bd54badd16b
        Wisconsin_AFc_4.csv        132587 ab80e44516489105cf35618cd886e6d62ae4839dba2e88356703852349babff4
        Wisconsin_BFc_mod.csv      132689 3db52c328599f19b620e1408b0275a82ed0b81af939d80ed04c0125e6236931f
        Wisconsin_BFc_no4cycle.csv 132651 802db07ce196d8401195ab5575aca735937df9ca2d302f42db2ed61ee9477e8b
        Wisconsin_BFc_w4cycle.csv  132735 2294e2453dbf47bae64dae981a83f8342e913fb46df35e49df367895f5739c4d
        Wisconsin_JLc.csv          132828 89caa25da6c212a502915a6612a5b9255127e1be8a273e150246e71eb98a8c4f
        Wisconsin_None.csv         133217 4303c4d2fe2fc41c597a6e9e36c96cdbfc4535aba357f328a0cae038bce25f9a
    """,
    "Chameleon": """
        Chameleon_AFc_3.csv        44396 c2ee04103c780ac954f507a03fec0d2559777ded981b10a2b80f820aefe2192b
        Chameleon_AFc_4.csv        49198 434a00ed3cca63844fafdd08113ea7f9f0ceebecfd3400e18003bffdb0020484
        Chameleon_BFC_w4cycle.csv  69191 1afc6a4e3ce3b1c7e9f4045edb4f8a68430df661d2b667eabffcce6d26547ccb
        Chameleon_BFc_mod.csv      69369 a215b69da708af73a1b4add0aa7d0ba4f57c7e55fe5e9ea513f767b13dca27a9
        Chameleon_BFc_no4cycle.csv 69102 6264451372c915b99a13a8daf33ea959e57216ccef354a74ca5cba0024379d3f
        Chameleon_JLc.csv          69397 6378345892695280063a0f12f4e67badd34aa86639054f96f263ef6a3c08475c
        Chameleon_None.csv         69186 f48784359f1c88f3c7b21db30d70595c5e2a81a846e03d0513fc7d885fa95873
    """,
    "Cora": """
        Cora_AFc_3.csv        137203 0205a04f8738b741d32571dab22c6b12cc689364daffae43351fb9684e3d0b15
        Cora_AFc_4.csv        136887 995f9b8681463516613869e1a999a2e0e09d818936565846f22daa38c1bd44ba
        Cora_BFc_mod.csv      137451 6e69b8028dd6f6b15e8134aaf529090b66575c0a5ab6803e26c9dd37b6b0edbe
        Cora_BFc_no4cycle.csv 137533 dc362789decd6f7f0464e7a192514477014f4cc4df2a23b787a5baca289f6c0e
        Cora_BFc_w4cycle.csv  130173 e88b246006dab75453a0075ae3f1db05c8765862fc2394e1b83c3adb4e98481c
        Cora_JLc.csv          137351 9af50473d2f06d4bf8edb213236c35d0c38a143f3a52e1ea351f078351c5ccda
        Cora_None.csv         137146 17782e038bcfe77c519ea228ed339ac65da799d5b81a8be21d8b881948ae9836
    """,
    "CiteSeer": """
        Citeseer_AFc_3.csv        136564 8357f2cc5feccc7eae282f57eddcda1fc52314830be42e025de84f828f725259
        Citeseer_AFc_4.csv        136291 2cd7577863848ff505354c9e071f83465bb778771e11dd84af90e5fb62d56a19
        Citeseer_BFc_mod.csv      136304 603512880511c855e5a942368ce82f7edcb5f2113882627dc10ddbecb6073087
        Citeseer_BFc_no4cycle.csv 136585 602a4ba8b76dbc6e96a2d562638960faf46898aaa29d51c7f0cb8ec1913fa9d1
        Citeseer_BFc_w4cycle.csv  137145 d3cc1c94c97a8407f7de2b811c518bb60bd7fdadb61bf18964ccacae1f9a4c2a
        Citeseer_JLc.csv          136916 20d48a2a3dc675792868827ebd76212d6b7edffafc8411f0fe5f8ca09f86fe01
        Citeseer_None.csv         136524 f3e52fc077e33f5f661f46bd695618c1c47165dbee16d3d43de2e5c31aeeac27
    """,
    "PubMed": """
        Pubmed_AFc_3.csv        68695 bcc2179d7a07af24889aea961c5289fc22db64faa36bc9263fa1f18f90bd060c
        Pubmed_AFc_4.csv        68552 0b561e94080b3cc020f33243ce5c292da17db4eadf0057e189d6d1a2328b7230
        Pubmed_BFc_mod.csv      68657 e556444b4fe23fb23c43e4036f7ed145495ba781edbd56d2aebd4e655525e1b9
        Pubmed_BFc_no4cycle.csv 68585 e38788e156c563fbdbfda7081f1fbe23e9517227e66b0475b3ad226b22f729dd
        Pubmed_BFc_w4cycle.csv  68905 1311785eb59f2d103a81233e8e9b24895ad8828235d30dafb349e570928c0e4e
        Pubmed_JLc.csv          68436 e4d549a04e861fc67319139646284fa3a1927ea3ef3244cc010f69fe0f4cff64
        Pubmed_None.csv         68684 a9c90c74e9d87f8acb43b197e85ac1daad29e22eb6bfb70da6a3cf0ad690bcf2
    """,
}
