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
      - datafusion==54.0.0
      - duckdb==1.5.1
      - foxglove-sdk==0.30.3
      - pandas==3.0.0
      - rerun-sdk==0.47.0
      - roboto-mcap-codec==0.3.0
