site_name: promptls
site_description: Checks .prompt files as you type, and measures which wording works
site_dir: build/site
strict: true
# So that the pages also open from the disk.
use_directory_urls: false
exclude_docs: |
  *.py
  __pycache__/
hooks: [docs/site_hooks.py]

theme:
  name: readthedocs
  highlightjs: false  # it would come from the network
extra_css: [site.css]

markdown_extensions:
  - pymdownx.highlight: {noclasses: true}
  - pymdownx.superfences
  - toc: {permalink: true}

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Home: index.md
  - Tutorial: tutorial.md
  - Guides:
      - guides/dotprompt.md
      - guides/rag.md
      - guides/own-code.md
      - guides/ci.md
      - guides/trim.md
      - guides/compare-models.md
  - Reference:
      - Writing prompts:
          - language.md
          - files.md
          - templates.md
          - inputs.md
          - tools.md
          - dotprompt.md
          - settings.md
          - functions.md
          - diagnostics.md
          - limits.md
      - Scoring replies:
          - replies.md
          - checks.md
          - python.md
          - labels.md
      - Running:
          - running.md
          - servers.md
          - cost.md
          - reports.md
          - coverage.md
      - Editors:
          - server.md
          - vscode.md
          - neovim.md
          - other-editors.md
      - Commands and Python:
          - cli.md
          - output.md
          - library.md
          - guide.md
  - For contributors:
      - Contributing: repository/CONTRIBUTING.md
      - architecture.md
      - internals/results.md
      - internals/protocol.md
      - internals/mutation.md
      - performance.md
