site_name: setwise
theme:
  name: readthedocs
  highlightjs: false
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            docstring_style: numpy
            docstring_options: { warn_unknown_params: false, warn_missing_types: false }
            extensions: [scripts/declared_docstrings.py]
            show_source: false
            filters: ["!^_"]
nav:
  - index.md
  - which-test.md
  - tutorial.md
  - Analyses:
      - enrich.md
      - gsea.md
      - designs.md
      - prerank.md
      - ora.md
      - sample-scores.md
      - single-cells.md
      - signed-sets.md
      - follow-up.md
      - literature.md
      - paper-2019.md
      - biomarkers.md
      - biomarker-paper.md
  - Using it:
      - inputs.md
      - tables.md
      - genes.md
      - other-species.md
      - options.md
      - results.md
      - plots.md
      - command-line.md
      - cluster.md
  - Coming from:
      - from-gseapy.md
      - from-fgsea.md
      - from-broad.md
  - Reference:
      - api.md
      - levels.md
      - performance.md
      - architecture.md
