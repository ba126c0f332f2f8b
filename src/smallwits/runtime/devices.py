"""Whether a device works, and what its hardware can do."""

import warnings

import torch

from smallwits.core.errors import UserError


def check_device(name: str) -> None:
    """Raises UserError unless PyTorch can compute on the device."""
    if name == "cpu":
        return
    kind, colon, index = name.partition(":")
    if name != "mps" and not (kind == "cuda" and (index.isdecimal() or not colon)):
        raise UserError(f"device={name} is not known; choose cpu, cuda, cuda:N or mps")
    # PyTorch warns at length about a card or a driver that it cannot use.
    with warnings.catch_warnings(action="ignore"):
        found = torch.cuda.device_count() if kind == "cuda" else torch.mps.device_count()
        if int(index or 0) >= found:
            raise UserError(
                f"device={name} needs a GPU, and PyTorch {torch.__version__} finds"
                f" {found or 'none'}; use device=cpu"
            )
        try:
            # A card is counted even if this build has no kernels for it, or its driver is too old.
            ones = torch.ones(2, 2, device=name)
            (ones @ ones).sum().item()
        except Exception as error:  # The type depends on which part of the start-up fails.
            cause = str(error).strip().partition("\n")[0]
            raise UserError(
                f"PyTorch {torch.__version__} cannot compute on device={name} ({cause}); use"
                " device=cpu, or a free GPU with a driver and a build of PyTorch that support it"
            ) from error


def has_fast_bfloat16(device: torch.device) -> bool:
    """Whether the device multiplies bfloat16 matrices in hardware. Emulating that is very slow.

    It asks for the instruction set and times nothing, so one machine always gives one answer.
    """
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    features = torch.cpu.get_capabilities() if device.type == "cpu" else {}
    return bool(features.get("amx_bf16") or features.get("avx512_bf16"))
