# The tools that make the packages. `./run package` installs them into a prefix of their own.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - pip=26
  - python=3.12
  - pip:
      - patchelf==0.19.3.0
      - pyelftools==0.33
      - wheel==0.48.0
