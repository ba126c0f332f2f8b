"""A stand-in for a GPU: tensors that say they are on the device "meta", and compute on the CPU.

It refuses what a real one does: tensors or a generator from another device, conversion to NumPy,
and, as `mps` does, float64. It cannot show a fault of a real kernel.
"""

from contextlib import contextmanager
from importlib import import_module

import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode

DEVICE = "meta:1"
"""Numbered, so that it shares no cached tensors with the tests that use plain "meta"."""
aten = torch.ops.aten
INDEXING = aten.index.Tensor, aten.index_put_.default, aten._index_put_impl_.default
"""These accept indices that are on the CPU."""


class OnDevice(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, data):
        assert data.dtype != torch.float64, "float64 on the device"
        layout = {"strides": data.stride(), "storage_offset": data.storage_offset()}
        with torch.inference_mode(data.is_inference()):
            self = cls._make_wrapper_subclass(
                cls, data.shape, dtype=data.dtype, device=DEVICE, **layout
            )
        self.held = data
        return self

    @classmethod
    def __torch_dispatch__(cls, func, types, args=(), kwargs=None):
        return _run(func, args, kwargs or {})

    def __reduce_ex__(self, protocol):
        return self.held.__reduce_ex__(protocol)

    def tolist(self):
        return self.held.tolist()


class Generator(torch.Generator):
    def __new__(cls, device="cpu"):
        return super().__new__(cls)

    def __init__(self, device="cpu"):
        self.claimed = torch.device(device)

    @property
    def device(self):
        return self.claimed


def _mapped(function, nested):
    """Applies `function` to each tensor. PyTorch's `tree_map` is slower."""
    if type(nested) in (list, tuple):
        return type(nested)([_mapped(function, it) for it in nested])
    return function(nested) if isinstance(nested, torch.Tensor) else nested


def _run(func, args, kwargs):
    tensors, target = [], kwargs.get("device")
    _mapped(tensors.append, (args, [*kwargs.values()]))
    from_device = any(isinstance(it, OnDevice) for it in tensors)
    to_device = from_device if target is None else target.type == "meta"
    if not (from_device or to_device):
        return func(*args, **kwargs)
    # In inference mode, an operation such as `to` arrives before it is split into simpler ones.
    if func.has_kernel_for_dispatch_key(torch._C.DispatchKey.CompositeImplicitAutograd):
        with _Dispatch():
            return func.decompose(*args, **kwargs)
    if from_device and func is not aten.copy_.default:
        together = [args[0], *args[2:3]] if func in INDEXING else tensors
        assert all(isinstance(it, OnDevice) or not it.ndim for it in together), f"{func}: mixed"
    plain, values = _mapped(lambda it: getattr(it, "held", it), (args, [*kwargs.values()]))
    named = dict(zip(kwargs, values, strict=True)) | ({"device": "cpu"} if target else {})
    results = func(*plain, **named)
    if func._schema.is_mutable:
        return kwargs.get("out", args[0]) if results is not None else None
    return _mapped(OnDevice, results) if to_device else results


class _Dispatch(TorchDispatchMode):
    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        return _run(func, args, kwargs or {})


class _Calls(TorchFunctionMode):
    def __torch_function__(self, func, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if generator := kwargs.get("generator"):
            device = kwargs.get("device") or getattr(args[0], "device", "cpu")
            assert generator.device == torch.device(device), "another device's generator"
        # On "meta", PyTorch drops the numbers of a literal before it dispatches anything.
        if func is torch.tensor and str(kwargs.get("device")) == DEVICE:
            return func(*args, **kwargs | {"device": "cpu"}).to(DEVICE)
        if func is torch.Tensor.__setitem__ and isinstance(args[2], int | float):
            args = *args[:2], torch.tensor(args[2], dtype=args[0].dtype)
        return func(*args, **kwargs)


@contextmanager
def simulated_gpu():
    with pytest.MonkeyPatch.context() as patch, _Calls(), _Dispatch():
        patch.setattr("smallwits.config.build.check_device", lambda name: None)
        patch.setattr(import_module("torch.optim.adam"), "_device_dtype_check_for_fused", id)
        patch.setattr(torch, "Generator", Generator)
        yield DEVICE
