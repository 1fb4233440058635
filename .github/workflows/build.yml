name: Test and build

on: [push, pull_request]

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: ubuntu-latest, program: foldwise}
          - {os: macos-latest, program: foldwise}
          - {os: windows-latest, program: foldwise-cli.exe}
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install the libraries that Qt loads
        if: runner.os == 'Linux'
        run: >
          sudo apt-get update && sudo apt-get install -y libegl1 libgl1 libdbus-1-3 libxkbcommon-x11-0
          libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 fonts-wqy-microhei
      - run: python -m pip install -e ".[dev,standalone]"
      - run: pytest
      - run: ruff check . && ruff format --check . && mypy && lint-imports
        if: runner.os == 'Linux'
      - run: pyinstaller --noconfirm resources/standalone/foldwise.spec
      - name: Fit, export and save a model from the build
        run: >
          dist/Foldwise/${{ matrix.program }} run tests/fixtures/version-1/project.foldwise --seed 1
          --out build/tried --save-model build/tried/best.foldwise-model
      - name: Pack it, keeping permissions and links
        run: tar -czf Foldwise.tar.gz -C dist .
      - uses: actions/upload-artifact@v4
        with:
          name: Foldwise-${{ runner.os }}
          path: Foldwise.tar.gz
