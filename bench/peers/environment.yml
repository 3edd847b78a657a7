# The peers that `./run bench` measures. They get a prefix of their own, since Rerun's C++ SDK brings
# another Arrow than ours.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - librerun-sdk=0.30.0
  - pip=26
  - python=3.12
  - rust=1.96
  - pip:
      - foxglove-sdk==0.30.3
      - rerun-sdk==0.47.0
