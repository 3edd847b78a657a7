# What building and running Tailrace needs. `./run` creates this environment by itself.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - assimp=6.0
  - bzip2=1.0.8
  - ccache=4.14
  - cli11=2.7
  - cmake=4.4
  - flatbuffers=25.12
  - gxx_linux-64=14.4
  - libboost-headers=1.91
  - libcurl=8.23
  - libdeflate=1.26
  - libduckdb=1.5.1
  - libjpeg-turbo=3.2
  - libpng=1.6
  - libpq=18
  - libprotobuf=7.35
  - libsqlite=3.54
  - libwebp-base=1.6
  - lz4-c=1.10
  - mold=2.40
  - nanobind=2.12
  - ninja=1.13
  - nlohmann_json=3.12
  - nodejs=24
  - openssl=3.6
  - pip=26
  - python=3.12
  - simdjson=4.6
  - yaml-cpp=0.8
  - zlib=1.3
  - zstd=1.5.7
  - pip:
      - numpy==2.5.5
      # For its libarrow, which is one library. conda-forge's loads about 130 at each start.
      - pyarrow==25.0.1
