title: Curvature and Over-squashing
author: the oversquash contributors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [.venv, benchmarks, book/assignments/source, book/colab, dist, src, tests, _build, ".*"]
bibtex_bibfiles: [book/references.bib]

execute:
  execute_notebooks: cache  # tools/book_pages.py empties it and runs every chapter, on each build
  timeout: 300
  stderr_output: error

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

# The Colab buttons, and the install cell of every Colab notebook, are made from this address.
# Set it with `make repository URL=https://github.com/OWNER/NAME`, which also rewrites those notebooks.
repository:
  url: ""
  branch: "main"

html:
  home_page_in_navbar: true

sphinx:
  recursive_update: true
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.autosummary
    - numpydoc
    - sphinx_proof
    - sphinx_exercise
    - sphinx-mathjax-offline
  local_extensions:
    book_api: tools
    book_pages: tools
    book_reading: tools
  config:
    autodoc_member_order: bysource
    autodoc_typehints: none
    autosummary_generate: false  # tools/book_api.py writes the objects' pages
    bibtex_reference_style: author_year
    myst_heading_anchors: 3
    nb_execution_raise_on_error: true
    nb_merge_streams: true
    numpydoc_show_class_members: false
    copybutton_prompt_is_regexp: true
    copybutton_prompt_text: '>>> |\.\.\. '  # an example is copied without its prompts and its output
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_js_files: [book.js]
    html_search_scorer: book/_static/search_scorer.js
    html_theme_options:
      # Otherwise the theme adds a second, hidden header, whose buttons take over the menu and the contents.
      navbar_persistent: []
      pygments_light_style: github-light-high-contrast
      pygments_dark_style: github-dark-high-contrast
    page_topics:  # a search for one of these lists its page first
      book/01-over-squashing: [over-squashing, message passing, sensitivity, Jacobian]
      book/02-six-curvatures: [curvature, BFc, JLc, AFc, ORC, Forman, Ollivier-Ricci]
      book/03-four-cycle-bug: [BFc_mod]
      book/04-kernels: [Numba, CUDA]
      book/05-benchmarks: [homophily, Cora]
      book/06-sdrf: [SDRF, rewiring]
      book/07-theorem-4: [Theorem 4, condition 2b]
      book/08-distributions: [plateau, confidence interval]
      book/10-geometry: [hyperbolic, hyperbolicity, geodesic, Poincaré, Poincare]
      book/11-riemannian-bound: [Riemannian GNN]
      book/12-sensitivity: [HGCN]
      book/13-when-rewiring-helps: [over-smoothing, under-reaching, FoSR, BORF, GTR, effective resistance]
