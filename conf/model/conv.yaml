# Convolutions of 3 by 3, then one dense layer.
_target_: smallwits.models.ConvNet
channels: 32
layers: 2
hidden: 64
