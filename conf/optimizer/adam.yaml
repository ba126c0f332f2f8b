defaults:
  - amsgrad
  - _self_

amsgrad: false
