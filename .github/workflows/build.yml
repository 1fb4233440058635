name: Test and build

on: [push, pull_request]

jobs:
  newest-python:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
      - run: sudo apt-get update && sudo apt-get install -y libegl1 libgl1 libdbus-1-3 libxkbcommon-x11-0
      - run: python -m pip install -c resources/constraints.txt -e ".[dev]" && pytest
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The archive needs its builder's glibc, so this is the oldest Linux that we promise.
          - os: ubuntu-22.04
            package: Foldwise.tar.gz
            try: xvfb-run python tests/built.py dist/Foldwise/foldwise
          - os: macos-latest
            package: Foldwise.dmg
            try: python tests/built.py dist/Foldwise.app/Contents/MacOS/foldwise
          - os: windows-latest
            package: Foldwise-Setup.exe
            try: >
              MSYS_NO_PATHCONV=1 dist/Foldwise-Setup.exe /S &&
              python tests/built.py "$LOCALAPPDATA"/Programs/Foldwise/foldwise{-cli,}.exe
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install the libraries that Qt loads, and what the tests need
        if: runner.os == 'Linux'
        run: >
          sudo apt-get update && sudo apt-get install -y libegl1 libgl1 libdbus-1-3 libxkbcommon-x11-0
          libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 fonts-wqy-microhei xvfb
          libreoffice-calc && echo FOLDWISE_TEST_EVERYTHING=1 >> "$GITHUB_ENV"
      - name: Install NSIS
        if: runner.os == 'Windows'
        run: choco install nsis --no-progress && echo 'C:\Program Files (x86)\NSIS' >> "$GITHUB_PATH"
      - run: python -m pip install -c resources/constraints.txt -e ".[dev,standalone]"
      - run: pytest
      - run: ruff check . && ruff format --check . && mypy && lint-imports
        if: runner.os == 'Linux'
      - run: python resources/standalone/build.py
      - name: Run, export, predict and open the window
        run: ${{ matrix.try }}
      - uses: actions/upload-artifact@v6
        with:
          name: Foldwise-${{ runner.os }}
          path: dist/${{ matrix.package }}
