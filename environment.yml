name: nncourse
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11  # Binder understands only `=` here
  - anywidget>=0.9
  - ipywidgets>=8.1
  - jupyterlab>=4.2
  - matplotlib-base>=3.9
  - nbconvert-core>=7.16
  - nbval>=0.11
  - numpy>=2.2
  - pandas>=2.2
  - pillow>=11.3
  - scipy>=1.15
  - threadpoolctl>=3.7
  - tqdm>=4.66
  - pip
  - pip:
      - .  # the course itself, and the rest of what it needs
