name: spina
include:
  - deploy/compose.yaml
