site_name: setwise
theme:
  name: readthedocs
  highlightjs: false
validation:
  anchors: warn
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
  - Walk-throughs:
      - bulk-rna-seq.md
      - pipelines.md
      - deseq2-table.md
      - single-cells.md
  - Analyses:
      - samples.md
      - enrich.md
      - themes.md
      - designs.md
      - prerank.md
      - ora.md
      - gsea.md
      - sample-scores.md
      - signed-sets.md
      - follow-up.md
      - literature.md
      - biomarkers.md
  - Using it:
      - inputs.md
      - genes.md
      - options.md
      - results.md
      - plots.md
      - command-line.md
  - other-tools.md
  - The three papers:
      - tutorial.md
      - biomarker-paper.md
      - paper-2019.md
  - Reference:
      - api.md
      - glossary.md
      - performance.md
      - timings.md
      - architecture.md
