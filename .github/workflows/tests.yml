name: tests

on:
  push:
  pull_request:
  workflow_dispatch:
  # Weekly, against the newest release of every dependency. After 60 days with no activity in a
  # public repository, GitHub disables the workflow: enable it again from the Actions tab.
  schedule:
    - cron: "17 5 * * 1"

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    env:
      CHROMIUM: google-chrome # comes with the runner
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - name: Drop the version pins
        if: github.event_name == 'schedule'
        run: sed -i 's/==[^; ]*//' requirements.txt requirements-dev.txt binder/requirements.txt
      - run: sudo apt-get update && sudo apt-get install -y fonts-wqy-microhei
      - run: make test
      - run: make test-browser
      - if: github.event_name != 'schedule'
        run: sudo apt-get install -y eslint && make lint

  # Off until the repository variable PUBLISH_HANDOUTS is true: see docs/serving.md.
  handouts:
    if: >-
      vars.PUBLISH_HANDOUTS == 'true'
      && (github.event_name == 'push' || github.event_name == 'workflow_dispatch')
      && github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - run: make handouts
        env:
          SOLUTIONS: ${{ vars.HANDOUT_SOLUTIONS }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: handouts

  # A job of its own, so that no installed package runs with the right to publish.
  publish:
    needs: handouts
    runs-on: ubuntu-latest
    timeout-minutes: 15
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5
