# What tests, linters and benchmarks add to environment.yml. `./run` installs it on first use.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-22=22.1
  - clang-tools=22.1
  - gtest=1.18
  - shellcheck=0.11
  - pip:
      - av==19.1.0
      - cbor2==6.3.0
      - cyclonedds==11.0.1
      - foxglove-schemas-flatbuffer==0.4.0
      - foxglove-sdk==0.30.3
      - mcap==1.6.0
      - mcap-protobuf-support==0.6.0
      - mcap-ros2-support==0.6.0
      - msgpack==1.2.4
      - mypy==2.5.0
      - pillow==13.0.0
      - protobuf==7.37.1
      - pytest==9.2.0
      - pytest-xdist==3.9.0
      - rerun-sdk==0.47.0
      - rosbags==0.11.9
      - ruff==0.17.8
      - trimesh==5.2.5
      - websockets==17.4
      - zstandard==0.26.0
