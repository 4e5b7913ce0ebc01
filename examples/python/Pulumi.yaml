name: example-python
description: A whole tenant and its golden image, in Python
runtime:
  name: python
  options:
    virtualenv: venv
packages:
  talos-fleet: ../../plugin
