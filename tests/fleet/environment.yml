# The servers that the fleet's tests start. They get a prefix of their own, since Trino and its Java
# are over a gigabyte that nothing else needs.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - openjdk=17
  - postgresql=18.6
  - trino-server=434
