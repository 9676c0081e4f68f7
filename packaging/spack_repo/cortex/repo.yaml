repo:
  namespace: cortex
  api: v2.0
