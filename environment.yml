# From the top of a clone: conda env create -f environment.yml && conda activate mirlib
name: mirlib
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - charset-normalizer>=3.3
  - deap>=1.4.3
  - filelock>=3.13
  - ipykernel>=6.29
  - jinja2>=3.1
  - joblib>=1.5
  - jupyterlab>=4.2
  - latex2mathml>=3.77
  - matplotlib-base>=3.9
  - nbconvert>=7.16.5
  - numba>=0.61
  - numpy>=2.0
  - pandas>=2.2.2
  - papermill>=2.6
  - platformdirs>=4.2
  - psutil>=5.9
  - pydantic>=2.7
  - pygments>=2.17
  - python-calamine>=0.3
  - pyyaml>=6.0
  - rdata>=0.11.2
  - requests>=2.32.2
  - rich>=13.7
  - scikit-learn>=1.6
  - scipy>=1.13
  - seaborn-base>=0.13
  - tqdm>=4.66
  - typer>=0.15.4
  - urllib3>=2.2
  - pip
  - pip:
      - moocore>=0.1.8
      - -e .
